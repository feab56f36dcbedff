import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { git, gitList } from './git.ts';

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
    '--no-renames',
  ]);
  return entries.map((entry) => ({
    path: entry.slice(3),
    untracked: entry[0] === '?',
    unstaged: entry[1] !== ' ',
  }));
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

export function unmergedFiles(worktree: string): Promise<string[]> {
  return gitList(worktree, ['diff', '--name-only', '-z', '--diff-filter=U']);
}
