import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { randomId } from '../files.ts';
import { git, type GitOptions } from '../git/git.ts';
import { NO_HOOKS } from '../git/hooks.ts';
import { gitFolder, listChanges, type Change } from '../git/status.ts';
import { fileSignature, isUntouched } from './signature.ts';
import { readStamp, updateStamp } from './stamp.ts';

/** For commits that only Fleet's own refs hold, which must work where git has no identity. */
export const AS_FLEET = {
  GIT_AUTHOR_NAME: 'Fleet',
  GIT_AUTHOR_EMAIL: 'fleet@localhost',
  GIT_COMMITTER_NAME: 'Fleet',
  GIT_COMMITTER_EMAIL: 'fleet@localhost',
};

const SNAPSHOT_SUBJECT = 'Unfinished work';

export function savedRef(missionKey: string): string {
  return `refs/fleet/saved/${missionKey}`;
}

/** The uncommitted changes, less what setup or verify left and nobody has touched since. */
export async function listWork(worktree: string): Promise<Change[]> {
  return withoutLeftovers(worktree, await listChanges(worktree));
}

export function withoutLeftovers(worktree: string, changes: readonly Change[]): Change[] {
  const leftovers = readStamp(worktree)?.leftovers;
  return changes.filter(({ path }) => !isUntouched(worktree, path, leftovers));
}

export function markLeftovers(worktree: string, changes: readonly Change[]): void {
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

/** A commit of the worktree as it is now, on top of HEAD. It touches neither the index nor a branch. */
export async function snapshotWork(worktree: string, changes: readonly Change[]): Promise<string> {
  if (changes.length === 0) return git(worktree, ['rev-parse', 'HEAD']);
  const folder = await gitFolder(worktree);
  const env = { ...AS_FLEET, GIT_INDEX_FILE: join(folder, `fleet-index-${randomId()}`) };
  try {
    // Git judges which files may have changed by the index's own time.
    cpSync(join(folder, 'index'), env.GIT_INDEX_FILE, { preserveTimestamps: true });
    await stage(worktree, changes, { env });
    const tree = await git(worktree, ['write-tree'], { env });
    return await git(worktree, ['commit-tree', '--no-gpg-sign', '-p', 'HEAD', '-m', SNAPSHOT_SUBJECT, tree], {
      env,
    });
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

/** The last real commit in saved work. A snapshot has passed no hook and is not signed, so no branch may hold it. */
export async function committedPart(cwd: string, saved: string): Promise<string> {
  const [parent = '', ...made] = (
    await git(cwd, ['rev-list', '--max-count=1', '--no-commit-header', '--format=%P%n%ae%n%s', saved])
  ).split('\n');
  return made.join() === [AS_FLEET.GIT_AUTHOR_EMAIL, SNAPSHOT_SUBJECT].join() ? parent : saved;
}

/** Keeps all that is in the worktree under a ref, with no hooks and no signing. Earlier saves stay in its log. */
export async function saveWork(worktree: string, ref: string): Promise<void> {
  const commit = await snapshotWork(worktree, await listChanges(worktree));
  await git(worktree, [...NO_HOOKS, 'update-ref', '--create-reflog', ref, commit], { env: AS_FLEET });
}
