import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { git, type GitOptions } from '../git/git.ts';
import { listChanges, type Change, type StatusOptions } from '../git/status.ts';
import { fileSignature, isUntouched } from './signature.ts';
import { readStamp, updateStamp } from './stamp.ts';

/** The uncommitted changes, less what setup or verify left and nobody has touched since. */
export async function listWork(worktree: string, options?: StatusOptions): Promise<Change[]> {
  return withoutLeftovers(worktree, await listChanges(worktree, options));
}

export function withoutLeftovers(worktree: string, changes: readonly Change[]): Change[] {
  const leftovers = readStamp(worktree)?.leftovers;
  return changes.filter(({ path }) => !isUntouched(worktree, path, leftovers));
}

export function markLeftovers(worktree: string, changes: readonly Pick<Change, 'path'>[]): void {
  if (changes.length === 0) return;
  const marked = Object.fromEntries(changes.map(({ path }) => [path, fileSignature(worktree, path)]));
  updateStamp(worktree, { leftovers: { ...readStamp(worktree)?.leftovers, ...marked } });
}

/** Undoes what setup or verify left in these files, and has setup run again. */
export async function dropLeftovers(worktree: string, paths: readonly string[]): Promise<void> {
  const leftovers = readStamp(worktree)?.leftovers;
  const changes = (await listChanges(worktree)).filter(
    ({ path }) => isUntouched(worktree, path, leftovers) && paths.includes(path),
  );
  if (changes.length > 0) updateStamp(worktree, { setup: undefined });
  for (const { path, untracked } of changes) {
    if (untracked) rmSync(join(worktree, path));
    else await git(worktree, ['checkout-index', '--force', '--index', '--', path]);
  }
}

/** Adds changes to the index, and takes out of it each file that was copied in. */
export async function stage(
  worktree: string,
  changes: readonly Change[],
  options?: GitOptions,
): Promise<void> {
  const { included = {} } = readStamp(worktree) ?? {};
  const update = async (flags: string[], some: readonly Change[]): Promise<void> => {
    const input = some.map(({ path }) => `${path}\0`).join('');
    if (input) await git(worktree, ['update-index', ...flags, '-z', '--stdin'], { ...options, input });
  };
  const isCopy = ({ path }: Change): boolean => Object.hasOwn(included, path);
  const own = changes.filter((change) => change.unstaged && !isCopy(change) && !isNestedRepository(change));
  await update(['--add', '--remove', '--replace'], own);
  await update(['--force-remove'], changes.filter(isCopy));
}

export function isNestedRepository({ path }: Change): boolean {
  return path.endsWith('/');
}
