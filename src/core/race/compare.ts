import { countTokens } from '../adapter/usage.ts';
import type { FleetSnapshot, MissionView } from '../engine/snapshot.ts';
import { gitList } from '../git/git.ts';
import type { FleetLocation } from '../location.ts';
import { isCheckedOut } from '../worktrees/checkout.ts';
import { listWork, snapshotWork } from '../worktrees/work.ts';

/** How one entry of a race stands. */
export interface RaceResult extends Pick<
  MissionView,
  'id' | 'ship' | 'state' | 'reason' | 'verified' | 'summary'
> {
  files: ChangedLines[];
  added: number;
  removed: number;
  tokens: number;
  costUsd?: number;
  elapsedMs: number;
}

/** A binary file counts no lines. */
export interface ChangedLines {
  path: string;
  added: number;
  removed: number;
}

/** The entries in the race of mission `id`, each with all that it has changed so far. */
export function compareRace(
  location: FleetLocation,
  { missions }: FleetSnapshot,
  id: string,
): Promise<RaceResult[]> {
  return Promise.all(
    missions.filter(({ raceOf }) => raceOf === id).map((entry) => resultOf(location, entry)),
  );
}

async function resultOf(location: FleetLocation, entry: MissionView): Promise<RaceResult> {
  const { id, ship, state, reason, verified, summary, usage, elapsedMs = 0, runningSince } = entry;
  const files = await changesOf(location, entry);
  return {
    ...{ id, ship, state, reason, verified, summary, files },
    added: files.reduce((sum, { added }) => sum + added, 0),
    removed: files.reduce((sum, { removed }) => sum + removed, 0),
    tokens: countTokens(usage),
    costUsd: usage?.costUsd,
    elapsedMs: elapsedMs + (runningSince ? Date.now() - runningSince : 0),
  };
}

async function changesOf(
  { checkout }: FleetLocation,
  { base, tip, worktree }: MissionView,
): Promise<ChangedLines[]> {
  const latest =
    worktree && isCheckedOut(worktree) ? await snapshotWork(worktree, await listWork(worktree)) : tip;
  if (!base || !latest) return [];
  const lines = await gitList(checkout, ['diff-tree', '-r', '--numstat', '-z', base, latest]);
  return lines.map((line) => {
    const [added, removed, ...path] = line.split('\t');
    return { path: path.join('\t'), added: Number(added) || 0, removed: Number(removed) || 0 };
  });
}
