import { rm } from 'node:fs/promises';
import { dirname, sep } from 'node:path';
import { listSome } from '../format.ts';
import { git, tryGit } from '../git/git.ts';
import { listChanges, type Change } from '../git/status.ts';
import type { FleetLocation } from '../location.ts';
import { platform } from '../process/platform.ts';
import { isCheckedOut } from './checkout.ts';
import { haveSameFiles, snapshotWork } from './snapshots.ts';
import { isNestedRepository, withoutLeftovers } from './work.ts';
import { updateStamp } from './stamp.ts';
import { submodulesWithWork } from './submodules.ts';

/**
 * The one gate before a worktree is removed or recycled: says what would be lost or disturbed, if anything.
 * A caller that has just listed its changes passes them as `known`.
 */
export async function reasonToKeep(
  worktree: string,
  savedAs?: string,
  known?: Change[],
): Promise<string | undefined> {
  if (!isCheckedOut(worktree)) return undefined;

  const user = (await platform.listWorkingFolders()).find(({ folder }) =>
    (folder + sep).startsWith(worktree + sep),
  );
  if (user) return `process ${user.pid} works in it`;

  const changes = known ?? (await listChanges(worktree));
  const work = withoutLeftovers(worktree, changes);
  const nested = work.filter(isNestedRepository).map(({ path }) => path);
  if (nested.length > 0) return `it holds a repository of its own: ${listSome(nested)}`;

  const submodules = await submodulesWithWork(worktree);
  if (submodules.length > 0) return `a submodule holds work that is nowhere else: ${listSome(submodules)}`;

  if (work.length === 0)
    return (await isOnSomeRef(worktree)) ? undefined : 'it holds commits that are on no branch';
  const isSaved = savedAs && (await haveSameFiles(worktree, savedAs, await snapshotWork(worktree, changes)));
  return isSaved ? undefined : `it has changes that are not saved: ${listSome(work.map(({ path }) => path))}`;
}

export async function removeWorktree({ checkout }: FleetLocation, worktree: string): Promise<void> {
  updateStamp(worktree, { checkedOut: false });
  // Unlike git's own removal, this detaches links and junctions without entering them.
  await rm(worktree, { recursive: true, force: true, maxRetries: 3 });
  await tryGit(checkout, ['worktree', 'remove', '--force', '--force', worktree]);
  await rm(dirname(worktree), { recursive: true, force: true });
}

async function isOnSomeRef(worktree: string): Promise<boolean> {
  return (await git(worktree, ['rev-list', '--max-count=1', 'HEAD', '--not', '--glob=refs/*', '--'])) === '';
}
