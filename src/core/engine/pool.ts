import type { Decision } from '../routing/scheduler.ts';
import type { JobStatus, RemovalSpec, SpareOrders, SpareSpec } from '../runner/protocol.ts';
import { isMerging, type JobRef, type PoolEntry } from '../state/records.ts';
import { dropCopy } from '../state/recovery.ts';
import { clearStaleLocks } from '../worktrees/checkout.ts';
import { readStamp, reserveWorktree } from '../worktrees/stamp.ts';
import type { EngineContext } from './context.ts';
import { JobHandle } from './job-handle.ts';

type Chore = Extract<PoolEntry, { job: JobRef }>;

/** A spare that takes longer than this may have hung, so no mission waits for it any more. */
const SPARE_PATIENCE_MS = 5 * 60_000;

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
  worktreeFor(own: string | undefined): string {
    if (own && this.isOurs(own)) return own;
    return this.inState('ready').find((spare) => this.isOurs(spare)) ?? this.reserve();
  }

  /** Has a mission that could start wait for a spare that is under way, rather than do the same work again. */
  holdForSpares(decisions: Map<string, Decision>): Map<string, Decision> {
    const { missions } = this.context.journal.state;
    const deadlines = this.coming()
      .map((worktree) => (this.handles.get(worktree)?.since ?? 0) + SPARE_PATIENCE_MS)
      .filter((deadline) => deadline > Date.now());
    if (deadlines.length === 0) return decisions;

    const homeless = [...decisions].filter(
      ([id, { kind }]) => kind === 'place' && !missions.get(id)?.worktree,
    );
    const waits = homeless
      .slice(this.inState('ready').length)
      .flatMap(([id], index): [string, Decision][] => {
        const until = deadlines[index];
        return until
          ? [[id, { kind: 'wait', reason: 'Waits for a spare worktree to be set up', until }]]
          : [];
      });
    return new Map([...decisions, ...waits]);
  }

  /** Brings the number of spares to what the config asks for. */
  replenish(): void {
    const { journal, source } = this.context;
    const lost = this.inState('ready').filter((spare) => !this.isOurs(spare));
    journal.record(...lost.map((worktree) => ({ type: 'pool', worktree }) as const));

    const ready = this.inState('ready');
    const wanted = source.config.worktree.spares;
    for (const worktree of ready.slice(wanted)) this.retire(worktree);
    // Recycling takes a fraction of the work of a new worktree.
    const returning = [...journal.state.missions.values()].filter((it) => it.worktree && isMerging(it));
    for (let lack = this.shortfall() - returning.length; lack > 0; lack--)
      this.start({ kind: 'spare', worktree: this.reserve(), ...this.spareOrders() });
  }

  /** Removes or recycles a worktree in the background, unless something in it would be lost. */
  retire(worktree: string, savedAs?: string, { recycle = false } = {}): void {
    const { journal, source } = this.context;
    if (!this.isOurs(worktree)) return journal.record({ type: 'pool', worktree });
    if (this.isOpenInWindow(worktree)) return this.retireLater(worktree, savedAs);
    dropCopy(worktree);
    const { teardown } = source.config.worktree;
    this.start({
      kind: 'removal',
      worktree,
      savedAs,
      teardown,
      asSpare: recycle ? this.spareOrders() : undefined,
    });
  }

  /** Leaves a worktree for `removeDue`, since a command such as `fleet status` must start nothing. */
  retireLater(worktree: string, savedAs?: string): void {
    const reason = this.isOpenInWindow(worktree) ? 'a window is open on it' : 'it has yet to be removed';
    if (this.isOurs(worktree)) dropCopy(worktree);
    this.context.journal.record({
      type: 'pool',
      worktree,
      entry: { state: 'kept', reason, savedAs, isDue: true },
    });
  }

  removeDue(): void {
    for (const [worktree, entry] of this.context.journal.state.pool) {
      if (entry.state === 'kept' && entry.isDue && !this.isOpenInWindow(worktree))
        this.retire(worktree, entry.savedAs, { recycle: this.shortfall() > 0 });
    }
  }

  /** Removes a spare or a kept worktree now, or says why it stays. No spare replaces it until a mission runs. */
  async free(worktree: string): Promise<string | undefined> {
    const { journal } = this.context;
    if ([...this.inState('ready'), ...this.coming()].includes(worktree))
      journal.record({ type: 'spares-cleaned' });
    await this.handles.get(worktree)?.ended;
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

  /** How many more spares the config asks for than are ready or under way. */
  private shortfall(): number {
    const { journal, source } = this.context;
    const wanted = journal.state.hasRun ? source.config.worktree.spares : 0;
    return wanted - this.inState('ready').length - this.coming().length;
  }

  private coming(): string[] {
    return this.where(
      (entry) => entry.state === 'preparing' || (entry.state === 'removing' && entry.recycles),
    );
  }

  private spareOrders(): SpareOrders {
    const { journal, source } = this.context;
    const homeless = [...journal.state.missions.values()].filter((it) => it.state === 'queued' && !it.worktree);
    return { settings: source.settings, isUrgent: homeless.length > this.inState('ready').length };
  }

  private start(spec: SpareSpec | RemovalSpec): void {
    const { launcher, journal } = this.context;
    launcher.launch(spec, (job) => {
      const entry: Chore =
        spec.kind === 'spare'
          ? { state: 'preparing', job }
          : { state: 'removing', job, savedAs: spec.savedAs, recycles: spec.asSpare && true };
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

  private inState(state: PoolEntry['state']): string[] {
    return this.where((entry) => entry.state === state);
  }

  private where(test: (entry: PoolEntry) => unknown): string[] {
    return [...this.context.journal.state.pool].filter(([, entry]) => test(entry)).map(([path]) => path);
  }

  private isOurs(worktree: string): boolean {
    const stamp = readStamp(worktree);
    return stamp?.fleet === this.context.location.folder && !stamp.isDock;
  }
}
