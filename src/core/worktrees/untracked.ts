import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join, posix } from 'node:path';
import { shortHash } from '../files.ts';
import { gitList } from '../git/git.ts';
import { fileSignature } from './signature.ts';

/**
 * The topmost files and folders that the index does not account for, or that have changed `since` then.
 * Git's own list would leave out a `.git` in a tracked folder, a pipe, and a change of mode.
 */
export async function listUntracked(worktree: string, since?: number): Promise<string[]> {
  const files = new Set(await gitList(worktree, ['ls-files', '-z']));
  const folders = new Set([...files].map((path) => posix.dirname(path)));
  // A set's iterator also visits what is added on the way.
  for (const folder of folders) folders.add(posix.dirname(folder));

  const stat = (path: string): Stats => lstatSync(join(worktree, path));
  const usualMode = stat('').mode;
  const hasChanged = (path: string): boolean => since !== undefined && stat(path).ctimeMs >= since;
  const search = (prefix: string): string[] =>
    readdirSync(join(worktree, prefix), { withFileTypes: true }).flatMap((entry) => {
      const path = prefix + entry.name;
      if (entry.isDirectory())
        return folders.has(path) && stat(path).mode === usualMode ? search(`${path}/`) : path;
      return path === '.git' || (files.has(path) && !hasChanged(path)) ? [] : path;
    });
  return search('');
}

/** Changes whenever the file, or anything in the folder, is touched. */
export function treeSignature(worktree: string, path: string): string {
  const own = fileSignature(worktree, path);
  if (!lstatSync(join(worktree, path), { throwIfNoEntry: false })?.isDirectory()) return own;
  const inside = readdirSync(join(worktree, path), { withFileTypes: true }).map(
    (entry) =>
      entry.name + (entry.isDirectory() ? treeSignature : fileSignature)(worktree, `${path}/${entry.name}`),
  );
  return shortHash([own, ...inside].join('/'));
}
