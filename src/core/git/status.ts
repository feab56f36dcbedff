import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { git, gitList, tryGit } from './git.ts';
import { countMarkers } from './markers.ts';
import { resolveCommit } from './refs.ts';

export interface Change {
  /** From the root. A nested repository ends in a slash. */
  path: string;
  untracked: boolean;
  /** Whether the file differs from the index, as against the index from HEAD. */
  unstaged: boolean;
}

export interface StatusOptions {
  pathspecs?: readonly string[];
  /** Lets git note in the index which new files it found unchanged, so that no later status has to read them. */
  refreshes?: boolean;
}

export async function listChanges(
  worktree: string,
  { pathspecs = [], refreshes }: StatusOptions = {},
): Promise<Change[]> {
  const flags = ['--porcelain', '-z', '--untracked-files=all', '--ignore-submodules=none', '--no-renames'];
  const env = refreshes ? { GIT_OPTIONAL_LOCKS: '1' } : {};
  const entries = await gitList(worktree, ['status', ...flags, '--', ...pathspecs], { env });
  return entries.map((entry) => ({
    path: entry.slice(3),
    untracked: entry[0] === '?',
    unstaged: entry[1] !== ' ',
  }));
}

/** Ignored files, by path from the root. A folder that is ignored as a whole is one entry, with a slash. */
export async function listIgnored(worktree: string): Promise<string[]> {
  const paths = await gitList(worktree, [
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    '--exclude-standard',
    '--directory',
  ]);
  // Git also names a folder that merely holds nothing but ignored files, ahead of those files.
  return paths.filter((path, index) => !(path.endsWith('/') && paths[index + 1]?.startsWith(path)));
}

export async function hasStagedChanges(worktree: string): Promise<boolean> {
  return !(
    await tryGit(worktree, ['diff', '--cached', '--quiet', '--no-ext-diff', '--ignore-submodules=none'])
  ).ok;
}

export function gitFolder(worktree: string): Promise<string> {
  return git(worktree, ['rev-parse', '--absolute-git-dir']);
}

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  BISECT_LOG: 'bisect',
} as const;

/** The git operation that is half done there, if any. */
export async function operationUnderWay(worktree: string): Promise<string | undefined> {
  const folder = await gitFolder(worktree);
  // A reftable holds two of these as refs, with no file.
  const hasReftable = existsSync(join(folder, 'reftable'));
  for (const [name, operation] of Object.entries(OPERATIONS)) {
    if (existsSync(join(folder, name))) return operation;
    if (hasReftable && name.endsWith('_HEAD') && (await resolveCommit(worktree, name))) return operation;
  }
  return undefined;
}

/** Those of the files that hold a conflict block on disk. */
export async function withConflictBlocks(cwd: string, files: readonly string[]): Promise<string[]> {
  return [...(await countMarkers(cwd, files)).keys()];
}

export function unmergedFiles(worktree: string): Promise<string[]> {
  return gitList(worktree, ['diff', '--name-only', '-z', '--diff-filter=U']);
}

/** Whether a folder in the repository's `worktrees` names this worktree as its own. */
export function isEntryFor(worktree: string, entry: string): boolean {
  const link = join(entry, 'gitdir');
  return existsSync(link) && resolve(entry, readFileSync(link, 'utf8').trimEnd()) === join(worktree, '.git');
}
