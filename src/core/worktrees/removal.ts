import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { listSome } from '../format.ts';
import { git, tryGit } from '../git/git.ts';
import { NO_HOOKS } from '../git/hooks.ts';
import { whereCheckedOut } from '../git/refs.ts';
import { isEntryFor, listChanges, type Change } from '../git/status.ts';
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

/** Frees a branch that git still has checked out in a lost worktree. Whatever is at that path now is left alone. */
export async function releaseBranch({ checkout }: FleetLocation, worktree: string, branch: string): Promise<void> {
  if ((await whereCheckedOut(checkout, branch)) !== worktree) return;
  if (!existsSync(worktree)) return void (await tryGit(checkout, ['worktree', 'remove', '--force', worktree]));
  const entries = await git(checkout, ['rev-parse', '--path-format=absolute', '--git-path', 'worktrees']);
  const detach = (entry: string): string[] => ['update-ref', '--no-deref', `worktrees/${entry}/HEAD`, `refs/heads/${branch}`];
  for (const entry of readdirSync(entries))
    if (isEntryFor(worktree, join(entries, entry))) await git(checkout, [...NO_HOOKS, ...detach(entry)]);
}

async function isOnSomeRef(worktree: string): Promise<boolean> {
  return (await git(worktree, ['rev-list', '--max-count=1', 'HEAD', '--not', '--glob=refs/*', '--'])) === '';
}
