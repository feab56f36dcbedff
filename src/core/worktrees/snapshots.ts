import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { randomId } from '../files.ts';
import { git, gitFailure, tryGit } from '../git/git.ts';
import { NO_HOOKS } from '../git/hooks.ts';
import { gitFolder, listChanges, operationUnderWay, unmergedFiles, type Change } from '../git/status.ts';
import { markLeftovers, stage, withoutLeftovers } from './work.ts';

/** For commits that only Fleet's own refs hold, which must work where git has no identity. */
export const AS_FLEET = {
  GIT_AUTHOR_NAME: 'Fleet',
  GIT_AUTHOR_EMAIL: 'fleet@localhost',
  GIT_COMMITTER_NAME: 'Fleet',
  GIT_COMMITTER_EMAIL: 'fleet@localhost',
};

interface Snapshot {
  parent?: string;
  merging?: string;
  leftovers: { path: string }[];
}

const SUBJECT = 'Unfinished work';
const LEFTOVER = 'Leftover: ';

export function savedRef(missionKey: string): string {
  return `refs/fleet/saved/${missionKey}`;
}

/** A commit of the worktree as it is now, on top of HEAD and of what is being merged. It touches neither the index nor a branch. */
export async function snapshotWork(worktree: string, changes: readonly Change[]): Promise<string> {
  if (changes.length === 0) return git(worktree, ['rev-parse', 'HEAD']);
  const folder = await gitFolder(worktree);
  const env = { ...AS_FLEET, GIT_INDEX_FILE: join(folder, `fleet-index-${randomId()}`) };
  try {
    // Git judges which files may have changed by the index's own time.
    cpSync(join(folder, 'index'), env.GIT_INDEX_FILE, { preserveTimestamps: true });
    await stage(worktree, changes, { env });
    const tree = await git(worktree, ['write-tree'], { env });
    const input = messageFor(worktree, changes);
    const parents = ['-p', 'HEAD', ...(existsSync(join(folder, 'MERGE_HEAD')) ? ['-p', 'MERGE_HEAD'] : [])];
    return await git(worktree, ['commit-tree', '--no-gpg-sign', ...parents, tree], { env, input });
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

/**
 * Keeps all that is in the worktree under a ref, with no hooks and no signing. Earlier saves stay in its log.
 * A caller that has just listed its changes passes them as `known`.
 */
export async function saveWork(worktree: string, ref: string, known?: readonly Change[]): Promise<void> {
  await keep(worktree, ref, await snapshotWork(worktree, known ?? (await listChanges(worktree))));
}

/** For a worktree that is about to go. Its mission may have saved newer work under `savedAs` since. */
export async function saveRemains(
  worktree: string,
  changes: readonly Change[],
  savedAs: string,
): Promise<void> {
  const remains = await snapshotWork(worktree, changes);
  if (!(await haveSameFiles(worktree, savedAs, remains))) await keep(worktree, `${savedAs}-left`, remains);
}

export async function haveSameFiles(cwd: string, one: string, other: string): Promise<boolean> {
  return (await tryGit(cwd, ['diff-tree', '--quiet', '--ignore-submodules=none', one, other, '--'])).ok;
}

/** Puts the files of saved work in a worktree, uncommitted, and opens the merge again that they were part of. */
export async function restoreWork(worktree: string, saved: string): Promise<void> {
  const { merging, leftovers = [] } = (await readSnapshot(worktree, saved)) ?? {};
  if (merging) await reopenMerge(worktree, merging);
  const restore = ['restore', '--no-recurse-submodules', '--ignore-unmerged', '--source', saved];
  await git(worktree, [...NO_HOOKS, ...restore, '--', ':/']);
  markLeftovers(worktree, leftovers);
}

/** The last real commit in saved work. A snapshot has passed no hook and is not signed, so no branch may hold it. */
export async function committedPart(cwd: string, saved: string): Promise<string> {
  return (await readSnapshot(cwd, saved))?.parent ?? saved;
}

async function reopenMerge(worktree: string, commit: string): Promise<void> {
  const merge = [
    'merge',
    '--no-commit',
    '--no-ff',
    '--no-verify-signatures',
    '-m',
    'Resolve conflicts',
    commit,
  ];
  const { stderr } = await tryGit(worktree, [...NO_HOOKS, ...merge], { env: AS_FLEET });
  if ((await operationUnderWay(worktree)) !== 'merge') throw gitFailure('merge', stderr);
  // `git restore` would leave one whose conflict was resolved by deleting it.
  for (const path of await unmergedFiles(worktree))
    rmSync(join(worktree, path), { recursive: true, force: true });
}

async function keep(cwd: string, ref: string, commit: string): Promise<void> {
  await git(cwd, [...NO_HOOKS, 'update-ref', '--create-reflog', ref, commit], { env: AS_FLEET });
}

/** It names what setup or verify left, which must not pass for work once it is restored. */
function messageFor(worktree: string, changes: readonly Change[]): string {
  const work = new Set(withoutLeftovers(worktree, changes));
  const lines = changes.flatMap((change) => (work.has(change) ? [] : LEFTOVER + JSON.stringify(change.path)));
  return [SUBJECT, '', ...lines, ''].join('\n');
}

async function readSnapshot(cwd: string, commit: string): Promise<Snapshot | undefined> {
  const show = ['rev-list', '--max-count=1', '--no-commit-header', '--format=%P%n%ae%n%B', commit];
  const [parents = '', author, subject, ...body] = (await git(cwd, show)).split('\n');
  if (author !== AS_FLEET.GIT_AUTHOR_EMAIL || subject !== SUBJECT) return undefined;
  const leftovers = body
    .filter((line) => line.startsWith(LEFTOVER))
    .map((line) => ({ path: JSON.parse(line.slice(LEFTOVER.length)) as string }));
  const [parent, merging] = parents.split(' ');
  return { parent, merging, leftovers };
}
