import { countTokens } from '../adapter/usage.ts';
import { timeSpent, type FleetSnapshot, type MissionView } from '../engine/snapshot.ts';
import type { FleetLocation } from '../location.ts';
import { changedFiles, currentVersion, worktreeOf } from '../review/changes.ts';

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
  const { id, ship, state, reason, verified, summary, usage } = entry;
  const files = await changesOf(location, entry);
  return {
    ...{ id, ship, state, reason, verified, summary, files },
    added: files.reduce((sum, { added }) => sum + added, 0),
    removed: files.reduce((sum, { removed }) => sum + removed, 0),
    tokens: countTokens(usage),
    costUsd: usage?.costUsd,
    elapsedMs: timeSpent(entry),
  };
}

async function changesOf({ checkout }: FleetLocation, entry: MissionView): Promise<ChangedLines[]> {
  if (!entry.base || !(worktreeOf(entry) ?? entry.tip)) return [];
  const files = await changedFiles(checkout, await currentVersion(checkout, entry));
  return files.map(({ path, lines = { added: 0, removed: 0 } }) => ({ path, ...lines }));
}
