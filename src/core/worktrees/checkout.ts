import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { git, tryGit } from '../git/git.ts';
import { userHooks } from '../git/hooks.ts';
import { resolveCommit } from '../git/refs.ts';
import { workFolder, type FleetLocation } from '../location.ts';
import { readStamp, updateStamp } from './stamp.ts';

export function isCheckedOut(worktree: string): boolean {
  return readStamp(worktree)?.checkedOut === true && existsSync(join(worktree, '.git'));
}

/** Makes a worktree that holds nobody's work show `commit`, on a detached HEAD. */
export async function checkOut(
  location: FleetLocation,
  worktree: string,
  commit: string,
  signal?: AbortSignal,
): Promise<void> {
  if (isCheckedOut(worktree) && (await resolveCommit(worktree, 'HEAD')) === commit) return;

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
  await git(worktree, [...hooks, ...inParallel, 'checkout', '--quiet', '--force', '--detach', commit], {
    signal,
  });
  await fillSubmodules(worktree, signal);
  // The fleet's folder may not be in the commit at all.
  mkdirSync(workFolder(location, worktree), { recursive: true });
  updateStamp(worktree, { checkedOut: true });
}

export async function fillSubmodules(worktree: string, signal?: AbortSignal): Promise<void> {
  if (!existsSync(join(worktree, '.gitmodules'))) return;
  // Unlike --init, this writes nothing to the config that the worktree shares with the user's checkout.
  await git(worktree, ['-c', 'submodule.active=.', 'submodule', 'update', '--recursive'], { signal });
}

/** Removes the locks of a git that was killed. Only for a worktree in which no process of Fleet's is left. */
export async function clearStaleLocks(worktree: string, branch?: string): Promise<void> {
  if (!existsSync(join(worktree, '.git'))) return;
  const locks = ['index.lock', 'HEAD.lock', ...(branch ? [`refs/heads/${branch}.lock`] : [])];
  const paths = locks.flatMap((lock) => ['--git-path', lock]);
  const { ok, stdout } = await tryGit(worktree, ['rev-parse', '--path-format=absolute', ...paths]);
  if (ok) for (const path of stdout.split('\n')) rmSync(path, { force: true });
}
