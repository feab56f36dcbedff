import { cpSync, existsSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Config } from '../config/types.ts';
import { gitFolder, isEntryFor } from '../git/status.ts';
import type { Signatures } from './signature.ts';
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

/** Whether these settings let what setup made outlast a mission. Without inputs, each commit needs its own. */
export function mayKeepSetup({ spares, setup, setup_inputs: inputs, teardown }: Config['worktree']): boolean {
  return spares > 0 && !!setup && inputs.length > 0 && !teardown;
}

/** Notes what setup made before any mission's work came in, so that recycling can show that nothing has touched it. */
export async function sealSetup(worktree: string, signing?: Promise<Signatures | undefined>): Promise<void> {
  const { setup, amended, leftovers } = readStamp(worktree) ?? {};
  // Recycling restores tracked files and renews copies, which would undo what setup did to them.
  if (!setup || setup.seal || leftovers || amended?.length) return;
  updateStamp(worktree, { setup: { ...setup, seal: await (signing ?? signMade(worktree)) } });
}

/** Sets up a worktree that is on a mission's branch already, and seals that if it left git's state alone. */
export async function sealAfter(
  worktree: string,
  setUp: (onSuccess: () => void) => Promise<void>,
): Promise<void> {
  const folder = readStamp(worktree)?.fresh?.gitFolder;
  const before = folder && treeSignature(folder, '');
  let signing: Promise<Signatures | undefined> | undefined;
  await setUp(() => {
    // What cannot be signed, such as a folder that may not be read, is only set up again.
    if (folder && treeSignature(folder, '') === before) signing = signMade(worktree).catch(() => undefined);
  });
  if (signing) await sealSetup(worktree, signing);
}

async function signMade(worktree: string): Promise<Signatures | undefined> {
  const copies = new Set(Object.keys(readStamp(worktree)?.included ?? {}));
  const paths = (await listUntracked(worktree)).filter((path) => !copies.has(path));
  // Then its work is elsewhere, and nothing can show that it is untouched.
  if (paths.length === 0) return undefined;
  // A copy must not outlast its mission, and would if its folder were kept.
  if ([...copies].some((copy) => paths.some((path) => copy.startsWith(`${path}/`)))) return undefined;
  return Object.fromEntries(paths.map((path) => [path, treeSignature(worktree, path)]));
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
    setup?.seal && Object.entries(setup.seal).every(([path, was]) => treeSignature(worktree, path) === was);
  const kept = isIntact ? { setup, setupTimes } : { setup: undefined, setupTimes: undefined };
  const copies = { included: undefined, originals: undefined, amended: undefined };
  updateStamp(worktree, { ...kept, ...copies, checkedOut: false, leftovers: undefined });

  // Agents read instructions from the folder above too.
  await emptyFolder(
    dirname(worktree),
    [worktree, stampPath(worktree), copyPath(worktree)].map((path) => basename(path)),
  );
  await emptyFolder(folder, [...LINKS, 'HEAD']);
  copyGitState(copyPath(worktree), folder);
  // Unlike git clean, this detaches links and junctions without entering them.
  for (const path of await listUntracked(worktree, fresh.at))
    if (!Object.hasOwn(kept.setup?.seal ?? {}, path)) await rm(join(worktree, path), { recursive: true });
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
