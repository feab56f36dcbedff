import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../errors.ts';
import { shortHash } from '../files.ts';

/** By path from the worktree's root. */
export type Signatures = Record<string, string>;

export const ABSENT = 'absent';

/** Changes whenever the file is touched. */
export function fileSignature(worktree: string, path: string): string {
  try {
    const { size, ctimeNs } = lstatSync(join(worktree, path), { bigint: true });
    return `${size}:${ctimeNs}`;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return ABSENT;
    throw error;
  }
}

export function isUntouched(worktree: string, path: string, signatures: Signatures = {}): boolean {
  return Object.hasOwn(signatures, path) && signatures[path] === fileSignature(worktree, path);
}

export type Period = [from: number, to: number];

/** Whether the file's last change falls in one of the periods. */
export function changedDuring(worktree: string, path: string, periods: readonly Period[] = []): boolean {
  const changed = lstatSync(join(worktree, path), { throwIfNoEntry: false })?.ctimeMs ?? 0;
  return periods.some(([from, to]) => from <= changed && changed <= to);
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** Changes with the names or the contents of the files. */
export function digestFiles(folder: string, paths: readonly string[]): string {
  const content = (file: string): string => (isFile(file) ? shortHash(readFileSync(file)) : '');
  return shortHash(
    paths
      .toSorted()
      .flatMap((path) => [path, content(join(folder, path))])
      .join('\0'),
  );
}
