import type { Decision } from '../routing/scheduler.ts';
import { isMerging, type FleetState, type PoolEntry } from '../state/records.ts';

/** How a fleet stands for spare worktrees, and what follows from that. */
export interface Stock {
  ready: string[];
  /** Being made or recycled. */
  coming: string[];
  surplus: string[];
  toMake: number;
  /** Whether the next worktree that is due should become a spare. */
  wantsRecycled: boolean;
  /** Whether the queued missions need more spares than are ready. */
  isShort: boolean;
}

/** No more than `atOnce` are made at a time, so that the first are ready sooner. */
export function takeStock({ pool, missions, hasRun }: FleetState, spares: number, atOnce: number): Stock {
  const where = (test: (entry: PoolEntry) => boolean | undefined): string[] =>
    [...pool].filter(([, entry]) => test(entry)).map(([worktree]) => worktree);
  const ready = where(({ state }) => state === 'ready');
  const preparing = where(({ state }) => state === 'preparing');
  const recycling = where((entry) => entry.state === 'removing' && entry.recycles);
  const records = [...missions.values()];
  const needed = records.filter(({ state, worktree }) => state === 'queued' && !worktree).length;
  // Recycling takes a fraction of the work of a new worktree, so those in the merge queue count.
  const returning = records.filter((record) => record.worktree && isMerging(record)).length;
  const lack = spares - ready.length - preparing.length - recycling.length - returning;
  // One that a queued mission will take is not thrown away.
  const most = spares + Math.min(needed, spares);
  return {
    ready,
    coming: [...recycling, ...preparing],
    surplus: ready.slice(most),
    toMake: hasRun ? Math.min(lack, atOnce - preparing.length) : 0,
    wantsRecycled: hasRun && ready.length + recycling.length < most,
    isShort: needed > ready.length,
  };
}

/** The missions that could start now, but for which neither a worktree of their own nor a spare is ready. */
export function withoutWorktree(
  decisions: ReadonlyMap<string, Decision>,
  { missions }: FleetState,
  { ready }: Stock,
): string[] {
  return [...decisions]
    .flatMap(([id, { kind }]) => (kind === 'place' && !missions.get(id)?.worktree ? id : []))
    .slice(ready.length);
}
