import { existsSync, watch, type FSWatcher } from 'node:fs';
import { join } from 'node:path';
import type { Mission } from '../config/types.ts';
import { git } from '../git/git.ts';
import { branchTip, readHead } from '../git/refs.ts';
import { findClashes } from '../landing/clashes.ts';
import { combine } from '../landing/combine.ts';
import { trailersIn } from '../landing/trailers.ts';
import { isSameBrief, missionTrailer } from '../state/brief.ts';
import { targetOf, type MissionRecord } from '../state/records.ts';
import { oneAtATime } from '../waiting.ts';
import type { EngineContext } from './context.ts';
import { newKey } from './handlers/queueing.ts';
import type { MergeQueue } from './merge-queue.ts';

const SETTLE_MS = 300;

/** Notices work that reached its target without this fleet's queue, and finished missions that conflict. */
export class MergeWatch {
  private readonly inTurn = oneAtATime();
  private readonly compared = new Set<string>();
  private watcher?: FSWatcher;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly context: EngineContext,
    private readonly queue: MergeQueue,
  ) {}

  /** Looks again whenever the user's HEAD moves. */
  watch(): void {
    const reflogs = join(this.context.location.gitDir, 'logs');
    if (this.watcher || !existsSync(reflogs)) return;
    const { exclusively, onFault } = this.context;
    this.watcher = watch(reflogs, () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void exclusively(() => this.look()).catch(onFault), SETTLE_MS);
    }).on('error', onFault);
  }

  async look(): Promise<void> {
    const { location, journal, source } = this.context;
    const { missions } = journal.state;
    const head = await readHead(location.checkout);
    const targetFor = (mission: Mission): string | undefined =>
      mission.target_branch ?? source.config.merge.target_branch ?? head.branch;
    const isUnrun = (mission: Mission): boolean => {
      const record = missions.get(mission.id);
      return !record || (record.state === 'merged' && !isSameBrief(record.mission, mission));
    };
    const unrun = source.config.missions.filter(isUnrun);
    const done = [...missions.values()].filter((record) => this.isAtRest(record));

    for (const target of new Set([...unrun.map(targetFor), ...done.map(targetOf)])) {
      const tip =
        target && (target === head.branch ? head.commit : await branchTip(location.checkout, target));
      if (!target || !tip) continue;
      const trailers = await trailersIn(location, target, tip);
      for (const mission of unrun.filter((it) => targetFor(it) === target)) {
        const commit = trailers[missionTrailer(mission)];
        if (!commit) continue;
        const queued = {
          type: 'queued',
          key: newKey(mission.id),
          mission,
          origin: { target },
          unattended: false,
        } as const;
        journal.record(queued, { type: 'merged', id: mission.id, commit });
      }
      await this.lookAtBranches(
        done.filter((it) => targetOf(it) === target),
        tip,
        trailers,
      );
    }
  }

  /** Compares each newly finished mission with the others, in the background. */
  compare(): void {
    const { location, journal, onFault } = this.context;
    for (const record of journal.state.missions.values()) {
      const { tip } = record.work;
      if (
        record.state !== 'done' ||
        !tip ||
        record.clashes?.tip === tip ||
        this.compared.has(record.key + tip)
      )
        continue;
      this.compared.add(record.key + tip);
      void this.inTurn(async () => {
        const rivals = [...journal.state.missions.values()].filter(
          (it) => it !== record && it.state === 'done' && targetOf(it) === targetOf(record),
        );
        const found = await findClashes(location.checkout, record, rivals);
        journal.record({ type: 'compared', id: record.mission.id, clashes: { tip, found } });
      }).catch(onFault);
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.timer);
    this.watcher?.close();
    await this.inTurn(() => Promise.resolve());
  }

  private async lookAtBranches(
    done: MissionRecord[],
    tip: string,
    trailers: Record<string, string>,
  ): Promise<void> {
    if (done.length === 0) return;
    const { checkout } = this.context.location;
    const listed = await git(checkout, [
      'for-each-ref',
      `--merged=${tip}`,
      '--format=%(refname:lstrip=2) %(objectname)',
      'refs/heads',
    ]);
    const held = new Map(listed.split('\n').map((line) => line.split(' ') as [string, string]));
    for (const record of done) {
      const { branch = '', base, tip: own } = record.work;
      if (own === base) continue;
      const marked = trailers[missionTrailer(record.mission)];
      const isMerged = held.has(branch) && held.get(branch) !== base;
      const isSquashed = !isMerged && marked !== undefined && (await this.addsNothing(record, tip));
      if ((isMerged || isSquashed) && this.isAtRest(record)) this.queue.recordMerged(record, marked ?? tip);
    }
  }

  /** The trailer alone is not enough: the mission may have been revised since that commit. */
  private async addsNothing(
    { work: { base, tip, branch = '' } }: MissionRecord,
    target: string,
  ): Promise<boolean> {
    const { checkout } = this.context.location;
    const latest = (await branchTip(checkout, branch)) ?? tip;
    if (!base || !latest) return false;
    const merged = await combine(checkout, target, { base, tip: latest, whole: false });
    return !merged.conflicts && merged.tree === (await git(checkout, ['rev-parse', `${target}^{tree}`]));
  }

  private isAtRest(record: MissionRecord): boolean {
    const { missions, batch } = this.context.journal.state;
    const { id } = record.mission;
    return record.state === 'done' && missions.get(id) === record && !batch?.ids.includes(id);
  }
}
