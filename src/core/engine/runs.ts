import { autoLanding } from '../landing/order.ts';
import { originFor } from '../pull-requests/standing.ts';
import type { Place } from '../routing/router.ts';
import type { JobStatus, Prerequisite, RunSpec } from '../runner/protocol.ts';
import type { RunEnded } from '../state/events.ts';
import {
  landsWhole,
  pendingMessages,
  targetOf,
  type ActiveRun,
  type JobRef,
  type MissionRecord,
} from '../state/records.ts';
import { copyRecord, recoverRecords } from '../state/recovery.ts';
import { appendToTranscript } from '../state/transcript-writer.ts';
import { transcriptPath } from '../state/transcript.ts';
import { clearStaleLocks, isCheckedOut } from '../worktrees/checkout.ts';
import { savedRef, saveWork } from '../worktrees/snapshots.ts';
import { aftermath } from './aftermath.ts';
import type { EngineContext } from './context.ts';
import { JobHandle } from './job-handle.ts';

/** A runner gets this long to stop in good order. What is left of five seconds is for the sweep. */
const STOP_PATIENCE_MS = 3500;
const LONGEST_START_MS = 30_000;

/** Starts runs, keeps in touch with them, and journals how they end. */
export class Runs {
  /** By mission id. */
  readonly handles = new Map<string, JobHandle>();

  /** By mission id: the environment of whoever queued it. It may hold secrets, so it is never stored. */
  readonly environments = new Map<string, NodeJS.ProcessEnv | undefined>();

  constructor(private readonly context: EngineContext) {
    const { location, journal } = context;
    if (journal.isSuspect) journal.record(...recoverRecords(location, journal.state));
    for (const record of journal.state.missions.values()) if (record.run) this.watch(record, record.run);
  }

  start(record: MissionRecord, { ship, level, model, metered, reason }: Place, worktree: string): void {
    const { location, launcher, journal, source } = this.context;
    const { key, mission, unattended, errand, work, messages } = record;
    const origin = originFor(record, journal.state.missions);
    const spec: RunSpec = {
      ...{ kind: 'run', worktree, settings: source.settings, ship, level, model, reason },
      ...{ key, mission, origin, unattended, errand, work, messages },
      isUsedPath: journal.state.usedWorktrees.has(worktree),
      whole: landsWhole(record, journal.state.missions),
      metered,
      anyway: record.placement?.anyway === true,
      prerequisites: mission.depends.map((id) => this.prerequisite(id, record)),
    };
    const begin = (job: JobRef): void => {
      journal.record({ type: 'run-started', id: mission.id, job, ship: ship.id, level, worktree, reason });
      if (record.run) this.watch(record, record.run);
      copyRecord(location, record);
    };
    launcher.launch(spec, begin, this.environments.get(mission.id));
  }

  /** Fails a queued mission that no ship can take. */
  refuse({ key, mission }: MissionRecord, reason: string): void {
    const { location, journal } = this.context;
    appendToTranscript(transcriptPath(location, key), {
      type: 'run-ended',
      at: Date.now(),
      state: 'failed',
      reason,
    });
    journal.record({ type: 'halted', id: mission.id, state: 'failed', reason });
  }

  /** Returns once the run has ended and its processes are gone. */
  async stop(record: MissionRecord): Promise<void> {
    const { id } = record.mission;
    const handle = this.handles.get(id);
    if (!handle) return;
    if (!record.run?.stopping) this.context.journal.record({ type: 'stop-requested', id });
    await this.enforceStop(handle);
  }

  /** Until when some run needs the machine for its start. */
  startingUntil(): number {
    const starting = [...this.handles].filter(([, { status }]) => !status.hasStarted);
    const times = starting.map(([id]) => this.context.journal.state.missions.get(id)?.run?.startedAt ?? 0);
    return Math.max(0, ...times) + LONGEST_START_MS;
  }

  forwardMessages(record: MissionRecord): void {
    this.handles.get(record.mission.id)?.runner?.notify('deliver', pendingMessages(record));
  }

  private async enforceStop(handle: JobHandle): Promise<void> {
    handle.runner?.notify('stop', null);
    const deadline = setTimeout(() => void handle.kill().catch(this.context.onFault), STOP_PATIENCE_MS);
    await handle.ended;
    clearTimeout(deadline);
  }

  private watch(record: MissionRecord, run: ActiveRun): void {
    const { location, onChange, onFault } = this.context;
    const handle = new JobHandle(location, run.job, {
      onChange,
      onFault,
      onConnect: (runner) =>
        record.run?.stopping ? runner.notify('stop', null) : this.forwardMessages(record),
      onEnd: (status, lastWords) => this.conclude(record, run, status, lastWords),
    });
    this.handles.set(record.mission.id, handle);
    if (run.stopping) void this.enforceStop(handle);
  }

  private async conclude(
    record: MissionRecord,
    run: ActiveRun,
    status: JobStatus,
    lastWords: string,
  ): Promise<void> {
    const { location, journal, registry, source } = this.context;
    const { outcome, work = record.work, usage = {}, delivered = [], refusals = [] } = status;
    const { worktree, key, mission } = record;
    // This is called again after a fault, which may have come once the end was journalled.
    if (record.run?.job.id !== run.job.id) return;

    if (worktree && outcome?.state !== 'done') await clearStaleLocks(worktree, work.branch);
    if (worktree && !outcome && work.branch && isCheckedOut(worktree)) {
      // The work is in the worktree either way, so a failed copy must not keep the mission running.
      await saveWork(worktree, savedRef(key)).catch(() => {});
    }

    registry.reread();
    const circumstances = { lastWords, onLimit: source.config.policy.on_limit, now: Date.now() };
    const { shipProblem, ...ending } = aftermath(record, status, circumstances);
    const ship = source.config.ships.find(({ id }) => id === record.ship);
    if (ship && shipProblem) registry.noteProblem(ship, shipProblem);

    const at = outcome?.endedAt ?? Date.now();
    const event: RunEnded = {
      type: 'run-ended',
      ...ending,
      work,
      usage,
      delivered,
      refusals,
      elapsedMs: at - run.startedAt,
    };
    appendToTranscript(transcriptPath(location, key), {
      type: 'run-ended',
      at,
      state: ending.state,
      reason: ending.reason,
    });
    const lands = ending.state === 'done' && !record.landing && !record.adHoc;
    journal.record(
      { id: mission.id, ...event },
      ...(lands ? autoLanding(mission.id, source.config.merge) : []),
    );
    this.handles.delete(mission.id);
    copyRecord(location, record);
  }

  private prerequisite(id: string, dependant: MissionRecord): Prerequisite {
    const record = this.context.journal.state.missions.get(id);
    const { summary, tip, branch } = record?.work ?? {};
    const isInTarget = record?.state === 'merged' && targetOf(record) === targetOf(dependant);
    return isInTarget ? { id, summary } : { id, summary, tip, branch };
  }
}
