import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { git, gitList, tryGit } from './git.ts';

export interface Change {
  /** From the root. A nested repository ends in a slash. */
  path: string;
  untracked: boolean;
  /** Whether the file differs from the index, as against the index from HEAD. */
  unstaged: boolean;
}

export async function listChanges(worktree: string): Promise<Change[]> {
  const entries = await gitList(worktree, [
    'status',
    '--porcelain',
    '-z',
    '--untracked-files=all',
    '--ignore-submodules=none',
    '--no-renames',
  ]);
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
  return !(await tryGit(worktree, ['diff', '--cached', '--quiet', '--ignore-submodules=none'])).ok;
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
  return Object.entries(OPERATIONS).find(([file]) => existsSync(join(folder, file)))?.[1];
}

/** Those of the files that hold a conflict block, in the commit if one is given and otherwise on disk. */
export async function withConflictBlocks(
  cwd: string,
  files: readonly string[],
  commit?: string,
): Promise<string[]> {
  if (files.length === 0) return [];
  const grep = ['--literal-pathspecs', 'grep', '--no-color', '-lzE', '^(<{7}|>{7}) '];
  const { stdout } = await tryGit(cwd, [...grep, ...(commit ? [commit] : []), '--', ...new Set(files)]);
  const prefix = commit ? `${commit}:` : '';
  return [...new Set(stdout.split('\0').flatMap((match) => match.slice(prefix.length) || []))];
}

export function unmergedFiles(worktree: string): Promise<string[]> {
  return gitList(worktree, ['diff', '--name-only', '-z', '--diff-filter=U']);
}
