import type { JobStatus, RemovalSpec, SpareSpec } from '../runner/protocol.ts';
import type { JobRef, PoolEntry } from '../state/records.ts';
import { dropCopy } from '../state/recovery.ts';
import { clearStaleLocks } from '../worktrees/checkout.ts';
import { readStamp, reserveWorktree } from '../worktrees/stamp.ts';
import type { EngineContext } from './context.ts';
import { JobHandle, launchJob } from './job-handle.ts';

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
  worktreeFor(own: string | undefined): string {
    if (own && this.isOurs(own)) return own;
    return this.inState('ready').find((spare) => this.isOurs(spare)) ?? this.reserve();
  }

  /** Brings the number of spares to what the config asks for. */
  replenish(): void {
    const { journal, source } = this.context;
    const lost = this.inState('ready').filter((spare) => !this.isOurs(spare));
    journal.record(...lost.map((worktree) => ({ type: 'pool', worktree }) as const));

    const ready = this.inState('ready');
    const wanted = source.config.worktree.spares;
    for (const worktree of ready.slice(wanted)) this.retire(worktree);
    for (let count = ready.length + this.inState('preparing').length; count < wanted; count++) {
      this.start('preparing', { kind: 'spare', worktree: this.reserve(), settings: source.settings });
    }
  }

  /** Removes a worktree in the background, unless something in it would be lost. */
  retire(worktree: string, savedAs?: string): void {
    const { journal, source } = this.context;
    if (!this.isOurs(worktree)) return journal.record({ type: 'pool', worktree });
    if (this.isOpenInWindow(worktree)) return this.retireLater(worktree, savedAs);
    dropCopy(worktree);
    const { teardown } = source.config.worktree;
    this.start('removing', { kind: 'removal', worktree, savedAs, teardown }, savedAs);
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
        this.retire(worktree, entry.savedAs);
    }
  }

  /** Removes a spare or a kept worktree now, or says why it stays. No spare replaces it until a mission runs. */
  async free(worktree: string): Promise<string | undefined> {
    const { journal } = this.context;
    const before = journal.state.pool.get(worktree)?.state;
    if (before === 'ready' || before === 'preparing') journal.record({ type: 'spares-cleaned' });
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

  private start(state: Chore['state'], spec: SpareSpec | RemovalSpec, savedAs?: string): void {
    const { location, programs, journal } = this.context;
    launchJob(location, programs, spec, (job) => {
      const entry = { state, job, savedAs };
      journal.record({ type: 'pool', worktree: spec.worktree, entry });
      this.watch(spec.worktree, entry);
    });
  }

  private watch(worktree: string, chore: Chore): void {
    const { location, journal, onFault } = this.context;
    const onEnd = async ({ outcome }: JobStatus): Promise<void> => {
      if (!outcome) await clearStaleLocks(worktree);
      const reason = outcome?.reason ?? 'its removal was cut short';
      const kept =
        outcome?.state === 'done' ? undefined : ({ state: 'kept', reason, savedAs: chore.savedAs } as const);
      // A spare whose setup failed still saves the checkout. The mission that takes it shows the failure.
      journal.record({
        type: 'pool',
        worktree,
        entry: chore.state === 'preparing' ? { state: 'ready' } : kept,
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
    return [...this.context.journal.state.pool]
      .filter(([, entry]) => entry.state === state)
      .map(([path]) => path);
  }

  private isOurs(worktree: string): boolean {
    const stamp = readStamp(worktree);
    return stamp?.fleet === this.context.location.folder && !stamp.isDock;
  }
}
