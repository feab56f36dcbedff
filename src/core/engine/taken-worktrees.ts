import { realpathSync } from 'node:fs';
import type { FleetLocation } from '../location.ts';
import { isBusy } from '../state/records.ts';
import { readStamp } from '../worktrees/stamp.ts';
import type { EngineContext } from './context.ts';

/** A path that was deleted by hand is free for the dock, or another fleet. Its mission must then let go of it. */
export function forgetTakenWorktrees({ location, journal }: EngineContext): void {
  for (const [id, record] of journal.state.missions) {
    if (record.worktree && !isBusy(record) && isTaken(location, record.worktree))
      journal.record({ type: 'worktree-lost', id });
  }
}

/** On any doubt it is not: its disk may be unmounted, or this repository may have been renamed. */
function isTaken({ folder }: FleetLocation, worktree: string): boolean {
  try {
    const { fleet = folder, isDock = false } = readStamp(worktree) ?? {};
    return isDock || (fleet !== folder && realpathSync.native(fleet) !== folder);
  } catch {
    return false;
  }
}
