import { isBusy } from '../state/records.ts';
import { releaseBranch } from '../worktrees/removal.ts';
import { belongsToMissions } from '../worktrees/stamp.ts';
import type { EngineContext } from './context.ts';

/** A path that was deleted by hand is free for the dock, or another fleet, so its mission must let go of it. */
export async function forgetLostWorktrees({ location, journal }: EngineContext): Promise<void> {
  for (const [id, record] of journal.state.missions) {
    const { worktree, work } = record;
    if (!worktree || isBusy(record) || belongsToMissions(location, worktree)) continue;
    if (work.branch) await releaseBranch(location, worktree, work.branch);
    if (journal.state.missions.get(id)?.worktree === worktree) journal.record({ type: 'worktree-lost', id });
  }
}
