import { HungUp } from '../ipc/peer.ts';
import type { Parcel, Receipt } from '../pull-requests/protocol.ts';
import { failed } from '../pull-requests/receipts.ts';
import { standings, type Standing } from '../pull-requests/standing.ts';
import { withPullRequest } from '../pull-requests/view.ts';
import { checkOf } from '../runner/checks.ts';
import type { JobStatus } from '../runner/protocol.ts';
import { isSameBrief } from '../state/brief.ts';
import { requeued } from '../state/events.ts';
import {
  isActive,
  isMerging,
  landsWhole,
  targetOf,
  type Batch,
  type Landing,
  type MissionRecord,
} from '../state/records.ts';
import { noteIn } from '../state/transcript-writer.ts';
import { untilAborted } from '../waiting.ts';
import { Alarm } from './alarm.ts';
import type { EngineContext } from './context.ts';
import type { MergeQueue } from './merge-queue.ts';
import type { MissionView } from './snapshot.ts';

const POLL_MS = { merging: 15_000, checking: 60_000, resting: 5 * 60_000 };
const MOST_DEATHS = 3;

/** The merge queue's work in `pr` mode: it decides what a round takes to GitHub, and journals what came of it. */
export class PullRequests {
  private readonly controller = new AbortController();
  /** Aborts when the engine closes, which sends a waiting command on to the next one. */
  readonly closing: AbortSignal = this.controller.signal;
  private readonly nextPoll = new Alarm(() => this.context.onChange());
  /** By the record's key. */
  private readonly lookedAt = new Map<string, number>();
  private tried = new WeakSet<Landing>();
  private isStarting = false;
  private deaths = 0;

  constructor(
    private readonly context: EngineContext,
    private readonly queue: MergeQueue,
  ) {}

  advance(): void {
    if (this.isStarting) return;
    this.isStarting = true;
    void this.start()
      .catch(this.context.onFault)
      .finally(() => (this.isStarting = false));
  }

  /** Looks at every pull request, and offers again what was refused or stopped. Returns when that is done. */
  async refresh(): Promise<void> {
    const { journal } = this.context;
    await this.roundEnded();
    const stale = new Set<MissionRecord>();
    for (const [id, record] of journal.state.missions) {
      const { state, publication } = record;
      if (state === 'merged' || !publication) continue;
      if (publication.pullRequest) stale.add(record);
      if (!publication.refusal && publication.withdrawn === undefined) continue;
      const situation = publication.refusal ? undefined : publication.situation;
      journal.record({
        type: 'published',
        id,
        publication: { ...publication, situation, withdrawn: undefined },
      });
    }
    do await this.roundEnded();
    while (await this.start(stale));
  }

  /** Calls off the pushes that are due, and says whose. It leaves a round that is under way to the queue. */
  withdraw(records: readonly MissionRecord[]): string[] {
    if (!this.isOn()) return [];
    const standingOf = this.standings();
    const due = records.filter((it) => standingOf(it).isDue && !standingOf(it).obstacle?.blocked);
    for (const { mission, publication, changedAt: withdrawn } of due)
      this.context.journal.record({
        type: 'published',
        id: mission.id,
        publication: { ...publication, withdrawn },
      });
    return due.map(({ mission }) => mission.id);
  }

  /** For one snapshot. */
  viewer(): (view: MissionView, record: MissionRecord) => MissionView {
    const standingOf = this.isOn() ? this.standings() : undefined;
    return (view, record) => withPullRequest(view, record, standingOf?.(record));
  }

  conclude({ ids, tasks }: Batch, { outcome, receipts = {} }: JobStatus): void {
    this.deaths = outcome ? 0 : this.deaths + 1;
    const fault =
      outcome?.reason ?? (this.deaths >= MOST_DEATHS && 'The process that talks to GitHub keeps dying.');
    let hasLineMoved = false;
    for (const [index, id] of ids.entries()) {
      const record = this.context.journal.state.missions.get(id);
      const task = tasks?.[index];
      if (!record || !task || record.state === 'merged') continue;
      const receipt = receipts[record.key];
      const publication = receipt?.publication ?? record.publication ?? {};
      if (fault && receipt?.publication.situation !== task.situation)
        this.note(record, failed({ ...task, publication }, fault));
      else if (receipt) this.note(record, receipt);
      // The next in line need not wait for a poll.
      if (task.task === 'merge' && receipt?.next && !isMerging(record)) hasLineMoved = true;
      // A round that was cut short is made again.
      if ((outcome && outcome.state !== 'stopped') || fault) {
        this.lookedAt.set(record.key, Date.now());
      } else if (record.landing) {
        this.tried.delete(record.landing);
      }
    }
    if (hasLineMoved) this.tried = new WeakSet();
  }

  close(): void {
    this.controller.abort(new HungUp('The engine is closing.'));
    this.nextPoll.clear();
  }

  /** Says whether a round is under way. It waits for a command that may be about to discard or resume a mission. */
  private start(stale = new Set<MissionRecord>()): Promise<boolean> {
    const { journal, source, exclusively } = this.context;
    return exclusively(() => {
      if (!this.isOn() || this.closing.aborted) return Promise.resolve(false);
      const wanted = journal.state.batch ? [] : this.wanted(stale);
      const target = wanted[0] && targetOf(wanted[0].record);
      if (target) {
        const taken = wanted.filter(({ record }) => targetOf(record) === target);
        for (const { record, parcel } of taken) {
          stale.delete(record);
          if (parcel.task === 'merge' && record.landing) this.tried.add(record.landing);
        }
        const parcels = taken.map(({ parcel }) => parcel);
        this.queue.launch(
          { kind: 'pull-requests', target, ciRequired: source.config.merge.ci_required, parcels },
          parcels.map(({ mission }) => mission.id),
          parcels.map(({ task, situation }) => ({ task, situation })),
        );
      }
      return Promise.resolve(journal.state.batch !== undefined);
    });
  }

  private wanted(stale: ReadonlySet<MissionRecord>): { record: MissionRecord; parcel: Parcel }[] {
    const records = [...this.context.journal.state.missions.values()].filter(targetOf);
    const standingOf = this.standings();
    this.nextPoll.set(
      records.reduce((soonest, it) => Math.min(soonest, this.pollTime(it)), Infinity),
      { punctual: false },
    );
    const line = records.filter(
      (it) => isMerging(it) && (isActive(it) || this.taskFor(it, standingOf(it)) === 'merge'),
    );
    return records.flatMap((record) => {
      const standing = standingOf(record);
      const task = this.taskFor(record, standing);
      // After a failed read, a merge waits for the next poll.
      const isDue = standing.isDue && !record.publication?.silence;
      const isNew = task === 'offer' || (task === 'merge' && (isDue || !this.hasTried(record)));
      const isWanted = isNew || stale.has(record) || this.pollTime(record) <= Date.now();
      if (!isWanted) return [];
      const isFirstInLine = line.find((it) => targetOf(it) === targetOf(record)) === record;
      return { record, parcel: this.parcel(record, standing, { task, isFirstInLine }) };
    });
  }

  private taskFor(record: MissionRecord, { isDue, obstacle, stacksOn }: Standing): Parcel['task'] {
    const { state, mission } = record;
    if (state !== 'done' || obstacle) return 'look';
    const isIn = (id: string): boolean =>
      (this.context.journal.state.missions.get(id)?.state ?? 'merged') === 'merged';
    if (isMerging(record) && !stacksOn && mission.depends.every(isIn)) return 'merge';
    return isDue ? 'offer' : 'look';
  }

  private hasTried({ landing }: MissionRecord): boolean {
    return landing !== undefined && this.tried.has(landing);
  }

  private pollTime(record: MissionRecord): number {
    const { key, state, publication } = record;
    const { state: pull, checks } = publication?.pullRequest ?? {};
    if (state === 'merged' || !(pull === 'open' || (pull === 'merged' && state === 'done'))) return Infinity;
    const pace = isMerging(record) ? 'merging' : checks === 'pending' ? 'checking' : 'resting';
    return (this.lookedAt.get(key) ?? 0) + POLL_MS[pace];
  }

  private parcel(
    record: MissionRecord,
    { situation, stacksOn, merged }: Standing,
    turn: Pick<Parcel, 'task' | 'isFirstInLine'>,
  ): Parcel {
    const { missions, discarded } = this.context.journal.state;
    const { key, mission, worktree, work, landing, publication = {} } = record;
    const earlier = discarded.get(mission.id);
    return {
      ...{ key, mission, worktree, work, landing, publication, situation, stacksOn, ...turn },
      isDone: record.state === 'done',
      hasVerify: checkOf(this.context.source.settings, mission) !== undefined,
      whole: landsWhole(record, missions),
      ship: this.context.source.config.ships.find(({ id }) => id === record.ship),
      replaces: earlier?.work.branch === work.branch ? earlier?.publication : undefined,
      mergedPrerequisites: merged.map((it) => ({
        builtOn: work.builtOn?.[it.mission.id],
        mergeCommit: it.mergeCommit ?? '',
        number: it.publication?.pullRequest?.number,
      })),
    };
  }

  private note(record: MissionRecord, { publication: reported, next }: Receipt): void {
    const { journal, location } = this.context;
    const { key, mission, landing, publication: before } = record;
    // The user may have stopped it while the round was under way.
    const publication = { ...reported, withdrawn: before?.withdrawn };
    const { pullRequest, pushed, refusal } = publication;
    if (pullRequest && pushed?.commit !== before?.pushed?.commit)
      noteIn(location, key, `Pushed to ${pullRequest.url}`);
    if (refusal && refusal !== before?.refusal && !landing) noteIn(location, key, refusal, 'warning');
    if (JSON.stringify(publication) !== JSON.stringify(before))
      journal.record({ type: 'published', id: mission.id, publication });

    if (!next || record.state !== 'done') return;
    if (next.kind === 'merged') return this.queue.recordMerged(record, next.commit);
    if (isMerging(record)) {
      const kind = next.kind === 'update' ? 'conflict' : 'blocked';
      const reviewed = { reviewedTurns: record.work.updateTurns ?? 0, ...record.landing };
      journal.record(
        ...this.queue.eventsFor({ ...record, landing: reviewed }, { kind, reason: next.reason }),
      );
    } else if (next.kind === 'update' && publication.withdrawn !== record.changedAt) {
      noteIn(location, key, `${next.reason} It is brought up to date.`);
      journal.record({ ...requeued(record), errand: 'update' });
    }
  }

  private standings(): (record: MissionRecord) => Standing {
    const { journal, source } = this.context;
    const listed = new Map(source.config.missions.map((mission) => [mission.id, mission]));
    return standings(journal.state.missions, ({ mission }) =>
      isSameBrief(mission, listed.get(mission.id) ?? mission),
    );
  }

  private roundEnded(): Promise<void> {
    this.closing.throwIfAborted();
    return untilAborted(this.queue.handle?.ended ?? Promise.resolve(), this.closing);
  }

  private isOn(): boolean {
    return this.context.source.config.merge.mode === 'pr';
  }
}
