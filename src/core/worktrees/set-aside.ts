import { FleetError } from '../errors.ts';
import { git, tryGit } from '../git/git.ts';
import { NO_HOOKS } from '../git/hooks.ts';
import { branchTip, createBranch, isAncestor, resolveCommit, whereCheckedOut } from '../git/refs.ts';
import { listChanges } from '../git/status.ts';
import type { FleetLocation } from '../location.ts';
import type { MissionRecord } from '../state/records.ts';
import { ensureLinked, isCheckedOut } from './checkout.ts';
import { savedRef, saveWork } from './snapshots.ts';
import { withoutLeftovers } from './work.ts';

/** Keeps all of a mission's work under a ref, which it names, and frees the branch for another attempt. */
export async function setAside(
  location: FleetLocation,
  { key, worktree, work }: MissionRecord,
): Promise<{ ref: string; branchTip?: string; hadEdits?: boolean } | undefined> {
  if (!work.branch) return undefined;
  if (worktree) await ensureLinked(location, worktree);
  const { checkout } = location;
  const ref = savedRef(key);
  const tip = await branchTip(checkout, work.branch);

  let hadEdits;
  if (worktree && isCheckedOut(worktree)) {
    const changes = await listChanges(worktree);
    hadEdits = withoutLeftovers(worktree, changes).length > 0;
    await saveWork(worktree, ref, changes);
    await git(worktree, [...NO_HOOKS, 'update-ref', '--no-deref', 'HEAD', 'HEAD']);
  } else {
    if (worktree) await tryGit(checkout, ['worktree', 'remove', '--force', worktree]);
    if (tip && !(await isAncestor(checkout, tip, ref)))
      await git(checkout, ['update-ref', '--create-reflog', ref, tip]);
  }

  const isOursToDelete = work.ownsBranch && !(await whereCheckedOut(checkout, work.branch));
  if (tip && isOursToDelete && (await isAncestor(checkout, tip, ref))) {
    await git(checkout, ['update-ref', '-d', `refs/heads/${work.branch}`, tip]);
  }
  return (await resolveCommit(checkout, ref)) ? { ref, branchTip: tip, hadEdits } : undefined;
}

/** Puts the branch back. What was uncommitted returns with the worktree, when the mission next runs. */
export async function bringBack({ checkout }: FleetLocation, { work }: MissionRecord): Promise<void> {
  const { branch = '', tip } = work;
  const now = await branchTip(checkout, branch);
  if (work.ownsBranch && now && now !== tip)
    throw new FleetError(`The branch ${branch} has other work on it by now. Rename it first.`);
  if (tip && !now) await createBranch(checkout, [branch], tip);
}
