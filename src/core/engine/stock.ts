import { orderLandings } from '../landing/order.ts';
import type { Decision } from '../routing/scheduler.ts';
import { checkOf } from '../runner/checks.ts';
import type { Settings } from '../runner/protocol.ts';
import {
  isMerging,
  type FleetState,
  type MissionRecord,
  type PoolEntry,
  type Work,
} from '../state/records.ts';
import { mayKeepSetup } from '../worktrees/recycling.ts';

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
  const needed = records.filter((record) => record.state === 'queued' && wantsSpare(record)).length;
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

/** A spare that takes much longer than the last one did may have hung. */
const PATIENCE_MS = { least: 30_000, first: 60_000, most: 300_000 };
/** What a new spare is taken to cost until one has been timed. */
const ASSUMED_SPARE_MS = 5000;

interface Wait {
  reason: string;
  until: number;
}

/** Has missions that could start wait for the spares that are under way, rather than do the same work again. */
export function holdForSpares(
  decisions: ReadonlyMap<string, Decision>,
  state: FleetState,
  stock: Stock,
  settings: Settings,
  now: number,
): Map<string, Decision> {
  const held = new Map(decisions);
  const needy = withoutWorktree(decisions, state, stock);
  if (needy.length === 0) return held;

  const { setup, setup_inputs: inputs } = settings.worktree;
  const waits = [...spareWaits(state, stock, setup), ...mergeWaits(state, settings)].filter(
    ({ until }) => until > now,
  );
  for (const id of needy) {
    const { mission, placement } = state.missions.get(id) ?? {};
    // A dependant starts from another commit than the spare, so it may have to run setup all the same.
    const gainsNothing = setup && inputs.length === 0 && mission?.depends.length;
    const wait = gainsNothing || placement?.anyway ? undefined : waits.shift();
    if (wait) held.set(id, { kind: 'wait', ...wait });
  }
  return held;
}

/** Until when each spare that is being made or recycled is worth waiting for. */
function spareWaits({ pool, spareMs }: FleetState, { coming }: Stock, setup?: string): Wait[] {
  const { least, first, most } = PATIENCE_MS;
  const patience = spareMs === undefined ? first : Math.min(Math.max(3 * spareMs, least), most);
  return coming
    .flatMap((worktree) => pool.get(worktree) ?? [])
    .flatMap((entry) => ('job' in entry && entry.setup === setup ? (entry.since ?? 0) + patience : []))
    .map((until) => ({ reason: 'Waits for a spare worktree to be set up', until }));
}

/** The same for the worktrees of missions that have just finished: no longer than a new one would take. */
function mergeWaits({ missions, spareMs = ASSUMED_SPARE_MS }: FleetState, settings: Settings): Wait[] {
  const landing = orderLandings(missions).ready.filter(({ worktree }) => worktree);
  const patience = Math.min(spareMs, PATIENCE_MS.least);
  if (!recyclesAtOnce(landing, settings)) return [];
  return landing.map(({ mission, changedAt }) => ({
    reason: `Waits to reuse the worktree of ${mission.id}`,
    until: changedAt + patience,
  }));
}

/** Whether the worktrees of these missions should come back, still set up, moments after each has finished. */
export function recyclesAtOnce(records: readonly MissionRecord[], settings: Settings): boolean {
  const landsAtOnce = ({ mission, adHoc }: MissionRecord): boolean =>
    settings.merge.mode === 'auto' && !adHoc && !checkOf(settings, mission);
  return mayKeepSetup(settings.worktree) && records.length > 0 && records.every(landsAtOnce);
}

/** The missions that could start now, but for which neither a worktree of their own nor a spare is ready. */
export function withoutWorktree(
  decisions: ReadonlyMap<string, Decision>,
  { missions }: FleetState,
  { ready }: Stock,
): string[] {
  return [...decisions]
    .flatMap(([id, { kind }]) => (kind === 'place' && wantsSpare(missions.get(id)) ? id : []))
    .slice(ready.length);
}

function wantsSpare(record: MissionRecord | undefined): boolean {
  return record !== undefined && !record.worktree && canUseSpare(record.work);
}

/** Once a mission has a branch, its runner takes any checkout that it is given for the mission's own. */
export function canUseSpare({ branch }: Work): boolean {
  return !branch;
}
