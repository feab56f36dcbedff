import { cpSync, existsSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { gitFolder, isEntryFor } from '../git/status.ts';
import { editedCopies } from './include.ts';
import { readStamp, stampPath, updateStamp } from './stamp.ts';
import { hasSubmodules } from './submodules.ts';
import { listUntracked, treeSignature } from './untracked.ts';

/** These tie a worktree's git folder to the repository, and other gits read them at any time. */
const LINKS = ['commondir', 'gitdir'];

/**
 * Copies git's state of a worktree that no mission has used. Recycling puts it back, since a mission may
 * have hidden an edit in the index, or left refs and settings of its own.
 */
export async function keepFreshGitState(worktree: string): Promise<void> {
  updateStamp(worktree, { fresh: undefined });
  if (hasSubmodules(worktree)) return;
  const folder = await gitFolder(worktree);
  // A new worktree gets the user's patterns of the day.
  if (existsSync(join(folder, 'info', 'sparse-checkout'))) return;
  rmSync(copyPath(worktree), { recursive: true, force: true });
  copyGitState(folder, copyPath(worktree));
  updateStamp(worktree, {
    fresh: { gitFolder: folder, mode: lstatSync(worktree).mode, at: lstatSync(copyPath(worktree)).ctimeMs },
  });
}

/** Notes what setup made before any mission's work came in, so that recycling can show that nothing has touched it. */
export async function sealSetup(worktree: string): Promise<void> {
  const { setup, included = {}, leftovers } = readStamp(worktree) ?? {};
  // Recycling restores tracked files and renews copies, which would undo what setup did to them.
  if (!setup || setup.made || leftovers || editedCopies(worktree).length > 0) return;
  const paths = (await listUntracked(worktree)).filter((path) => !Object.hasOwn(included, path));
  // Then its work is elsewhere, and nothing can show that it is untouched.
  if (paths.length === 0) return;
  const made = Object.fromEntries(paths.map((path) => [path, treeSignature(worktree, path)]));
  updateStamp(worktree, { setup: { ...setup, made } });
}

/**
 * Removes all that a mission left in a worktree, which then needs a checkout. A sealed setup
 * stays if all of it is untouched. Says false, and does nothing, where only a new worktree will do.
 */
export async function scrub(worktree: string): Promise<boolean> {
  const { fresh, setup, setupTimes } = readStamp(worktree) ?? {};
  if (fresh?.mode !== lstatSync(worktree).mode || hasSubmodules(worktree)) return false;
  const folder = fresh.gitFolder;
  if (!(await isGitFolderOf(worktree, folder))) return false;

  const isIntact =
    setup?.made && Object.entries(setup.made).every(([path, was]) => treeSignature(worktree, path) === was);
  const kept = isIntact ? { setup, setupTimes } : { setup: undefined, setupTimes: undefined };
  updateStamp(worktree, { ...kept, checkedOut: false, leftovers: undefined, included: undefined });

  // Agents read instructions from the folder above too.
  await emptyFolder(
    dirname(worktree),
    [worktree, stampPath(worktree), copyPath(worktree)].map((path) => basename(path)),
  );
  await emptyFolder(folder, [...LINKS, 'HEAD']);
  copyGitState(copyPath(worktree), folder);
  // Unlike git clean, this detaches links and junctions without entering them.
  for (const path of await listUntracked(worktree, fresh.at))
    if (!Object.hasOwn(kept.setup?.made ?? {}, path)) await rm(join(worktree, path), { recursive: true });
  return true;
}

async function emptyFolder(folder: string, except: readonly string[]): Promise<void> {
  for (const name of readdirSync(folder))
    if (!except.includes(name)) await rm(join(folder, name), { recursive: true });
}

/** An agent may have pointed the worktree at another git folder, or git may have given this one away. */
async function isGitFolderOf(worktree: string, folder: string): Promise<boolean> {
  return isEntryFor(worktree, folder) && (await gitFolder(worktree)) === folder;
}

/** Git judges which files may have changed by the index's own time. */
function copyGitState(from: string, to: string): void {
  const filter = (path: string): boolean => path === from || !LINKS.includes(basename(path));
  cpSync(from, to, { recursive: true, preserveTimestamps: true, filter });
}

function copyPath(worktree: string): string {
  return join(dirname(worktree), '.fleet-git');
}
