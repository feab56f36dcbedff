import { lstatSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { shortHash } from '../files.ts';

/** By path from the worktree's root. */
export type Signatures = Record<string, string>;

/** Changes whenever the file is touched. */
export function fileSignature(worktree: string, path: string): string {
  const stats = lstatSync(join(worktree, path), { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.size}:${stats.ctimeNs}` : 'absent';
}

export function isUntouched(worktree: string, path: string, signatures: Signatures = {}): boolean {
  return Object.hasOwn(signatures, path) && signatures[path] === fileSignature(worktree, path);
}

/** Changes with the names or the contents of the files. */
export function digestFiles(folder: string, paths: readonly string[]): string {
  const content = (file: string): string =>
    statSync(file, { throwIfNoEntry: false })?.isFile() ? shortHash(readFileSync(file)) : '';
  return shortHash(
    paths
      .toSorted()
      .flatMap((path) => [path, content(join(folder, path))])
      .join('\0'),
  );
}
