import { existsSync, mkdirSync, readdirSync, rmSync, statSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { FleetError } from '../errors.ts';
import { git, tryGit } from '../git/git.ts';
import { NO_HOOKS, userHooks } from '../git/hooks.ts';
import { resolveCommit, whereCheckedOut } from '../git/refs.ts';
import { isEntryFor } from '../git/status.ts';
import { workFolder, type FleetLocation } from '../location.ts';
import { forgetTrackedCopies } from './edited-copies.ts';
import { keepFreshGitState } from './recycling.ts';
import { readStamp, updateStamp } from './stamp.ts';
import { fillSubmodules } from './submodules.ts';

export function isCheckedOut(worktree: string): boolean {
  return readStamp(worktree)?.checkedOut === true && existsSync(join(worktree, '.git'));
}

interface CheckOutOptions {
  signal?: AbortSignal;
  /** More that must be done before a new worktree counts as checked out. */
  complete?: () => Promise<void>;
}

/** Makes a worktree that holds nobody's work show `commit`, on a detached HEAD. Gives warnings. */
export async function checkOut(
  location: FleetLocation,
  worktree: string,
  commit: string,
  { signal, complete }: CheckOutOptions = {},
): Promise<string[]> {
  // A submodule that could not be filled for a spare gets another try.
  if (isCheckedOut(worktree) && (await resolveCommit(worktree, 'HEAD')) === commit)
    return readStamp(worktree)?.lacksSubmodules ? fillAndStamp(worktree, signal) : [];

  const { checkout } = location;
  const isNew = !existsSync(join(worktree, '.git'));
  const { setup, leftovers = {} } = readStamp(worktree) ?? {};
  // A forced checkout may undo what setup changed in tracked files.
  const keepsSetup = !isNew && Object.keys(leftovers).length === 0;
  updateStamp(worktree, { checkedOut: false, setup: keepsSetup ? setup : undefined });

  // --force reuses the entry of a worktree that was deleted by hand.
  const add = ['worktree', 'add', '--force', '--no-checkout', '--detach', worktree, commit];
  const [hooks] = await Promise.all([userHooks(checkout), isNew && git(checkout, add)]);
  const inParallel = ['-c', 'checkout.workers=0'];
  // With submodule.recurse, git would look for submodules that a new worktree does not have yet.
  const flags = ['--quiet', '--force', '--detach', '--no-recurse-submodules'];
  await git(worktree, [...hooks, ...inParallel, 'checkout', ...flags, commit], { signal });
  if (isNew) await keepFreshGitState(worktree);
  else await forgetTrackedCopies(worktree);
  // The fleet's folder may not be in the commit at all.
  mkdirSync(workFolder(location, worktree), { recursive: true });
  await complete?.();
  return fillAndStamp(worktree, signal);
}

async function fillAndStamp(worktree: string, signal?: AbortSignal): Promise<string[]> {
  const warnings = await fillSubmodules(worktree, { force: true, signal });
  updateStamp(worktree, { checkedOut: true, lacksSubmodules: warnings.length > 0 });
  return warnings;
}

/** Points HEAD at a branch whose tip is what the worktree shows. */
export async function attach(worktree: string, branch: string): Promise<void> {
  await git(worktree, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
}

export async function refuseIfCheckedOut(
  checkout: string,
  branch: string,
  ownWorktree?: string,
): Promise<void> {
  const holder = await whereCheckedOut(checkout, branch);
  if (!holder || holder === ownWorktree || !existsSync(holder) || (await detachStaleEntry(checkout, holder)))
    return;
  throw new FleetError(`The branch ${branch} is checked out in ${holder}. Switch to another branch there.`);
}

/** Git goes on listing a deleted worktree once another repository has one at its path. Says whether that was so. */
async function detachStaleEntry(checkout: string, path: string): Promise<boolean> {
  const [ours, theirs] = await Promise.all(
    [checkout, path].map((cwd) =>
      tryGit(cwd, ['rev-parse', '--path-format=absolute', '--git-path', 'worktrees']),
    ),
  );
  if (!ours?.ok || !theirs?.ok || ours.stdout === theirs.stdout) return false;
  const entry = readdirSync(ours.stdout).find((name) => isEntryFor(path, join(ours.stdout, name)));
  const head = `worktrees/${entry}/HEAD`;
  return (
    entry !== undefined && (await tryGit(checkout, [...NO_HOOKS, 'update-ref', '--no-deref', head, head])).ok
  );
}

/**
 * An agent may have removed or replaced the file that ties a worktree to its repository. Git would then
 * work on another repository, such as one in the home folder, so this comes before any other use of it.
 */
export async function ensureLinked({ checkout }: FleetLocation, worktree: string): Promise<void> {
  const link = (): Stats | undefined => statSync(join(worktree, '.git'), { throwIfNoEntry: false });
  if (link()?.isFile() || !readStamp(worktree)?.checkedOut || !existsSync(worktree)) return;
  if (!link()) await tryGit(checkout, ['worktree', 'repair']);
  if (!link()?.isFile()) {
    throw new FleetError(
      `The worktree ${worktree} is cut off from the repository. If it holds a .git folder, move that away, and try again.`,
    );
  }
}

/** Removes the locks of a git that was killed. Only for a worktree in which no process of Fleet's is left. */
export async function clearStaleLocks(worktree: string, branch?: string): Promise<void> {
  if (!existsSync(join(worktree, '.git'))) return;
  const locks = [
    'index.lock',
    'HEAD.lock',
    'reftable/tables.list.lock',
    ...(branch ? [`refs/heads/${branch}.lock`] : []),
  ];
  const paths = locks.flatMap((lock) => ['--git-path', lock]);
  const { ok, stdout } = await tryGit(worktree, ['rev-parse', '--path-format=absolute', ...paths]);
  if (ok) for (const path of stdout.split('\n')) rmSync(path, { force: true });
}
