import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tryGit } from '../git/git.ts';

/** The files around a fleet's folder. Paths are relative to it, with forward slashes. */
export interface Project {
  /** The folder and those above it in the repository, nearest first: `''`, `'../'`, … */
  levels: string[];
  has(path: string): boolean;
  /** Empty for a missing file. */
  read(path: string): string;
  /** A lockfile that was left out of git, while its manifest is in, never reaches a worktree. */
  hasLock(level: string, lockfile: string, manifest: string): boolean;
}

export async function openProject(folder: string): Promise<Project> {
  const { stdout: toRoot } = await tryGit(folder, ['rev-parse', '--show-cdup']);
  const levels = toRoot.split('/').map((_, depth) => '../'.repeat(depth));
  const { stdout } = await tryGit(folder, [
    'ls-files',
    '-z',
    '--',
    ...levels.map((level) => `:(glob)${level}*`),
  ]);
  const tracked = new Set(stdout.split('\0'));
  const has = (path: string): boolean => existsSync(join(folder, path));
  return {
    levels,
    has,
    read: (path) => (has(path) ? new TextDecoder().decode(readFileSync(join(folder, path))) : ''),
    hasLock: (level, lockfile, manifest) =>
      has(level + lockfile) && (tracked.has(level + lockfile) || !tracked.has(level + manifest)),
  };
}
