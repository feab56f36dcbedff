import { FleetError } from '../errors.ts';
import { git, tryGit } from '../git/git.ts';
import { NO_HOOKS } from '../git/hooks.ts';
import { branchTip, isAncestor, resolveCommit, tryCreateBranch, whereCheckedOut } from '../git/refs.ts';
import type { FleetLocation } from '../location.ts';
import type { MissionRecord } from '../state/records.ts';
import { attach, checkOut, ensureLinked, isCheckedOut, refuseIfCheckedOut } from './checkout.ts';
import { restoreWork, savedRef, saveWork } from './snapshots.ts';

/** Keeps all of a mission's work under a ref, which it names, and frees the branch for another attempt. */
export async function setAside(
  location: FleetLocation,
  { key, worktree, work }: MissionRecord,
): Promise<{ ref: string; branchTip?: string } | undefined> {
  if (!work.branch) return undefined;
  if (worktree) await ensureLinked(location, worktree);
  const { checkout } = location;
  const ref = savedRef(key);
  const tip = await branchTip(checkout, work.branch);

  if (worktree && isCheckedOut(worktree)) {
    await saveWork(worktree, ref);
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
  return (await resolveCommit(checkout, ref)) ? { ref, branchTip: tip } : undefined;
}

/** Puts the branch back. Work that was not on it needs a worktree too, so this `reserve`s one and names it. */
export async function bringBack(
  location: FleetLocation,
  { key, work }: MissionRecord,
  reserve: () => string,
): Promise<string | undefined> {
  const { checkout } = location;
  const { branch = '', tip } = work;
  const now = await branchTip(checkout, branch);
  if (work.ownsBranch && now && now !== tip)
    throw new FleetError(`The branch ${branch} has other work on it by now. Rename it first.`);
  const refusal = now || !tip ? undefined : await tryCreateBranch(checkout, branch, tip);
  if (refusal) throw new FleetError(`git cannot create the branch ${branch}: ${refusal}`);

  if (!(await savedBeyond(checkout, key, branch))) return undefined;
  await refuseIfCheckedOut(checkout, branch);
  const worktree = reserve();
  await checkOutAgain(location, { key, worktree }, branch);
  return worktree;
}

/** Makes a mission's worktree again, from its branch and its saved work. Gives warnings. */
export async function checkOutAgain(
  location: FleetLocation,
  { key, worktree }: { key: string; worktree: string },
  branch: string,
  signal?: AbortSignal,
): Promise<string[]> {
  const { checkout } = location;
  await refuseIfCheckedOut(checkout, branch, worktree);
  const warnings = await checkOut(location, worktree, `refs/heads/${branch}`, signal);
  await attach(worktree, branch);
  const saved = await savedBeyond(checkout, key, branch);
  if (saved) await restoreWork(worktree, saved);
  return warnings;
}

/** A mission's saved work, if that holds its branch and more. */
async function savedBeyond(checkout: string, key: string, branch: string): Promise<string | undefined> {
  const [tip, saved] = await Promise.all([
    branchTip(checkout, branch),
    resolveCommit(checkout, savedRef(key)),
  ]);
  return tip && saved && saved !== tip && (await isAncestor(checkout, tip, saved)) ? saved : undefined;
}
