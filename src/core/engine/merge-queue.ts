import { isAncestor } from '../git/refs.ts';
import { orderLandings } from '../landing/order.ts';
import type { Candidate, LandingSpec, Verdict } from '../landing/protocol.ts';
import type { RoundSpec } from '../pull-requests/protocol.ts';
import type { JobStatus } from '../runner/protocol.ts';
import { requeued, type JournalEvent } from '../state/events.ts';
import { landsWhole, targetOf, type Batch, type MissionRecord } from '../state/records.ts';
import { noteIn } from '../state/transcript-writer.ts';
import { savedRef } from '../worktrees/snapshots.ts';
import type { EngineContext } from './context.ts';
import { JobHandle } from './job-handle.ts';
import { PullRequests } from './pull-requests.ts';

/** How often a mission goes back to its agent, or its batch dies, on the way to one merge. */
const MOST_MENDS = 10;

/** Starts one batch of merges at a time, and journals what came of it. */
export class MergeQueue {
  handle?: JobHandle;
  readonly pullRequests: PullRequests;
  private isWithdrawing = false;

  constructor(private readonly context: EngineContext) {
    this.pullRequests = new PullRequests(context, this);
    const { batch } = context.journal.state;
    if (batch) this.watch(batch);
  }

  advance(): void {
    const { journal, source } = this.context;
    if (journal.state.batch) return;
    if (source.config.merge.mode === 'pr') return this.pullRequests.advance();
    const { ready } = orderLandings(journal.state.missions);
    const [first] = ready;
    if (!first) return;

    const target = targetOf(first);
    if (!target) {
      const reason =
        'It was started from a detached HEAD, so it has no target. Set merge.target_branch, and resume it.';
      return journal.record(...this.eventsFor(first, { kind: 'blocked', reason }));
    }
    const taken = new Map<string, Candidate>();
    const isLeftOut = (id: string): boolean =>
      !taken.has(id) && ready.some(({ mission }) => mission.id === id);
    for (const record of ready) {
      const { key, mission, worktree, work, landing } = record;
      if (!landing || targetOf(record) !== target || mission.depends.some(isLeftOut)) continue;
      taken.set(mission.id, {
        key,
        mission,
        worktree,
        work,
        landing,
        whole: landsWhole(record, journal.state.missions),
      });
    }
    const candidates = [...taken.values()];
    this.launch({ kind: 'landing', target, settings: source.settings, candidates }, [...taken.keys()]);
  }

  launch(spec: LandingSpec | RoundSpec, ids: string[], tasks?: Batch['tasks']): void {
    const { launcher, journal } = this.context;
    launcher.launch(spec, (job) => {
      const batch = { job, target: spec.target, ids, tasks };
      journal.record({ type: 'batch', batch });
      this.watch(batch);
    });
  }

  /** Takes missions out of the queue. When this returns, each has either landed or will not. */
  async withdraw(ids: readonly string[]): Promise<void> {
    const { journal } = this.context;
    const queued = ids.filter((id) => journal.state.missions.get(id)?.landing);
    journal.record(...queued.map((id) => ({ type: 'landing', id }) as const));
    if (!this.handle || !journal.state.batch?.ids.some((id) => ids.includes(id))) return;
    // The batch is asked and not killed, since it may be moving the user's files.
    this.isWithdrawing = true;
    this.handle.runner?.notify('stop', null);
    await this.handle.ended;
  }

  /** Journals that the target holds a mission's work, which makes its worktree due. */
  recordMerged(record: MissionRecord, commit: string, tip?: string): void {
    const { mission, key, publication } = record;
    // While it has a pull request open, it is GitHub that says so, and not the user's own branch.
    if (this.context.source.config.merge.mode === 'pr' && publication?.pullRequest?.state === 'open') return;
    this.context.journal.record({ type: 'merged', id: mission.id, commit, tip, savedAs: savedRef(key) });
    noteIn(this.context.location, key, `Merged into ${targetOf(record)}, at ${commit.slice(0, 8)}.`);
  }

  private watch(batch: Batch): void {
    const { location, journal, onChange, onFault } = this.context;
    this.isWithdrawing = false;
    this.handle = new JobHandle(location, batch.job, {
      onChange,
      onFault,
      onConnect: (runner) => this.isWithdrawing && runner.notify('stop', null),
      onEnd: async (status) => {
        if (batch.tasks) this.pullRequests.conclude(batch, status);
        else await this.conclude(batch, status);
        journal.record({ type: 'batch' });
        this.handle = undefined;
      },
    });
  }

  private async conclude({ ids, target }: Batch, { outcome, verdicts = {} }: JobStatus): Promise<void> {
    const { location, journal } = this.context;
    for (const id of ids) {
      const record = journal.state.missions.get(id);
      const verdict = Object.hasOwn(verdicts, id) ? verdicts[id] : undefined;
      if (record?.state !== 'done') continue;
      if (
        verdict?.kind === 'landing' &&
        (await isAncestor(location.checkout, verdict.commit, `refs/heads/${target}`))
      ) {
        this.recordMerged(record, verdict.commit, verdict.tip);
      } else if (verdict && verdict.kind !== 'landing') {
        journal.record(...this.eventsFor(record, verdict));
      } else if (outcome?.state === 'failed') {
        journal.record(
          ...this.eventsFor(record, { kind: 'blocked', reason: outcome.reason ?? 'The merge failed.' }),
        );
      } else if (!outcome && record.landing) {
        const mends = record.landing.mends + 1;
        const blocked = mends > MOST_MENDS ? 'The process that merges it keeps dying.' : undefined;
        journal.record({ type: 'landing', id, landing: { ...record.landing, mends, blocked } });
      }
    }
  }

  /** What follows for a mission in the queue that did not land. */
  eventsFor(record: MissionRecord, { kind, reason }: Exclude<Verdict, { kind: 'landing' }>): JournalEvent[] {
    const { landing, mission, key } = record;
    if (!landing) return [];
    // Work that a person has reviewed is not rewritten unasked to make a check pass.
    const isForAgent = kind === 'conflict' || (kind === 'broken' && landing.by === 'auto');
    const goesBack = isForAgent && landing.mends < MOST_MENDS;
    noteIn(
      this.context.location,
      key,
      `Not merged. ${reason}${goesBack ? ' It goes back to its agent.' : ''}`,
      'warning',
    );
    if (goesBack)
      return [{ ...requeued(record), errand: 'update', landing: { ...landing, mends: landing.mends + 1 } }];
    const advice = kind === 'blocked' ? '' : ' Update the mission to have its agent mend that.';
    return [{ type: 'landing', id: mission.id, landing: { ...landing, blocked: reason + advice } }];
  }
}
