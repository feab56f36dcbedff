import { availableParallelism } from 'node:os';
import type { Decision } from '../routing/scheduler.ts';
import type { JobStatus, RemovalSpec, SpareOrders, SpareSpec } from '../runner/protocol.ts';
import type { JobRef, MissionRecord, PoolEntry } from '../state/records.ts';
import { dropCopy } from '../state/recovery.ts';
import { clearStaleLocks } from '../worktrees/checkout.ts';
import { readStamp, reserveWorktree } from '../worktrees/stamp.ts';
import type { EngineContext } from './context.ts';
import { JobHandle } from './job-handle.ts';
import {
  canUseSpare,
  holdForSpares,
  recyclesAtOnce,
  takeStock,
  withoutWorktree,
  type Stock,
} from './stock.ts';

type Chore = Extract<PoolEntry, { job: JobRef }>;

/** The worktrees that belong to no mission: spares made ahead of need, and those on their way out. */
export class Pool {
  readonly handles = new Map<string, JobHandle>();

  constructor(
    private readonly context: EngineContext,
    private readonly isOpenInWindow: (worktree: string) => boolean,
  ) {
    for (const [worktree, entry] of context.journal.state.pool)
      if ('job' in entry) this.watch(worktree, entry);
  }

  /** A mission's own worktree if that is still there; otherwise a spare, or the place for a new one. */
  worktreeFor({ worktree: own, work }: MissionRecord): string {
    if (own && this.isOurs(own)) return own;
    const spares = canUseSpare(work) ? this.stock().ready : [];
    return spares.find((spare) => this.isOurs(spare)) ?? this.reserve();
  }

  holdForSpares(decisions: ReadonlyMap<string, Decision>): Map<string, Decision> {
    const { journal, source } = this.context;
    return holdForSpares(decisions, journal.state, this.stock(), source.settings, Date.now());
  }

  /** Starts on the worktrees that are due at once, if a mission could use one. */
  supply(decisions: ReadonlyMap<string, Decision>): void {
    if (withoutWorktree(decisions, this.context.journal.state, this.stock()).length > 0) this.retireDue();
  }

  /** Brings the number of spares to what the config asks for. */
  replenish(): void {
    const lost = this.stock().ready.filter((spare) => !this.isOurs(spare));
    this.context.journal.record(...lost.map((worktree) => ({ type: 'pool', worktree }) as const));

    const { surplus, toMake } = this.stock();
    for (const worktree of surplus) this.retire(worktree);
    for (let made = 0; made < toMake; made++) this.makeSpare();
  }

  /** Removes or recycles a worktree in the background, unless something in it would be lost. */
  retire(worktree: string, savedAs?: string, { recycle = false } = {}): void {
    const { journal, source } = this.context;
    if (!this.isOurs(worktree)) return journal.record({ type: 'pool', worktree });
    dropCopy(worktree);
    if (this.isOpenInWindow(worktree)) {
      const entry = { state: 'kept', reason: 'a window is open on it', savedAs, isDue: true } as const;
      return journal.record({ type: 'pool', worktree, entry });
    }
    const { teardown } = source.config.worktree;
    this.start({
      kind: 'removal',
      worktree,
      savedAs,
      teardown,
      asSpare: recycle ? this.spareOrders() : undefined,
    });
  }

  /** Only an engine that schedules calls this, since a command such as `fleet status` must start nothing. */
  retireDue(): void {
    for (const [worktree, entry] of this.context.journal.state.pool) {
      if (entry.state === 'kept' && entry.isDue && !this.isOpenInWindow(worktree))
        this.retire(worktree, entry.savedAs, { recycle: this.stock().wantsRecycled });
    }
  }

  /** Removes a spare or a kept worktree now, or says why it stays. No spare replaces it until a mission runs. */
  async free(worktree: string): Promise<string | undefined> {
    const { journal } = this.context;
    const { ready, coming } = this.stock();
    if ([...ready, ...coming].includes(worktree)) journal.record({ type: 'spares-cleaned' });
    const handle = this.handles.get(worktree);
    // Its setup may never end.
    void handle?.connected.then((runner) => runner.notify('stop', null));
    await handle?.ended;
    const entry = journal.state.pool.get(worktree);
    if (entry?.state === 'ready') this.retire(worktree);
    else if (entry?.state === 'kept') this.retire(worktree, entry.savedAs);
    return this.reasonItStayed(worktree);
  }

  /** Waits for a worktree's removal to end. */
  async reasonItStayed(worktree: string): Promise<string | undefined> {
    await this.handles.get(worktree)?.ended;
    const { pool, missions } = this.context.journal.state;
    const entry = pool.get(worktree);
    if (entry) return entry.state === 'kept' ? entry.reason : 'a runner is still at work on it';
    const taker = [...missions.values()].find((record) => record.worktree === worktree);
    return taker && `${taker.mission.id} has taken it`;
  }

  private stock(): Stock {
    const { journal, source } = this.context;
    return takeStock(journal.state, source.config.worktree.spares, availableParallelism());
  }

  private makeSpare(): void {
    const { settings, isUrgent } = this.spareOrders();
    // Recycling the worktrees of those that run now serves the queue sooner, and needs the machine for that.
    const running = [...this.context.journal.state.missions.values()].filter(({ run }) => run);
    const givesWay = recyclesAtOnce(running, settings);
    this.start({ kind: 'spare', worktree: this.reserve(), settings, isUrgent: isUrgent && !givesWay });
  }

  private spareOrders(): SpareOrders {
    return { settings: this.context.source.settings, isUrgent: this.stock().isShort };
  }

  private start(spec: SpareSpec | RemovalSpec): void {
    const { launcher, journal, source } = this.context;
    const { setup } = source.config.worktree;
    launcher.launch(spec, (job) => {
      const entry: Chore =
        spec.kind === 'spare'
          ? { state: 'preparing', job, setup }
          : { state: 'removing', job, savedAs: spec.savedAs, ...(spec.asSpare && { recycles: true, setup }) };
      journal.record({ type: 'pool', worktree: spec.worktree, entry });
      this.watch(spec.worktree, entry);
    });
  }

  private watch(worktree: string, chore: Chore): void {
    const { location, journal, onFault } = this.context;
    const onEnd = async ({ outcome, isSpare = chore.state === 'preparing' }: JobStatus): Promise<void> => {
      if (!outcome) await clearStaleLocks(worktree);
      const reason = outcome?.reason ?? 'its removal was cut short';
      const kept =
        outcome?.state === 'done' ? undefined : ({ state: 'kept', reason, savedAs: chore.savedAs } as const);
      // A spare whose setup failed still saves the checkout. The mission that takes it shows the failure.
      journal.record({
        type: 'pool',
        worktree,
        entry: isSpare ? { state: 'ready' } : kept,
      });
      this.handles.delete(worktree);
    };
    this.handles.set(worktree, new JobHandle(location, chore.job, { onEnd, onFault, onChange: () => {} }));
  }

  private reserve(): string {
    const { missions, pool } = this.context.journal.state;
    const known = [...pool.keys(), ...[...missions.values()].flatMap(({ worktree }) => worktree ?? [])];
    return reserveWorktree(this.context.location, known);
  }

  private isOurs(worktree: string): boolean {
    const stamp = readStamp(worktree);
    return stamp?.fleet === this.context.location.folder && !stamp.isDock;
  }
}
