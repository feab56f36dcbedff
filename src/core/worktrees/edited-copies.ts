import { lstatSync, mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isTracked } from '../git/git.ts';
import { ABSENT, fileSignature } from './signature.ts';
import { readStamp, updateStamp } from './stamp.ts';

/** The copies of included files that have changed since Fleet or setup last wrote them. */
export function editedCopies(worktree: string): string[] {
  const { included = {} } = readStamp(worktree) ?? {};
  return Object.keys(included).filter(
    (path) =>
      staysInside(worktree, path) && ![ABSENT, included[path]].includes(fileSignature(worktree, path)),
  );
}

/**
 * Moves copies to a new folder beside the worktree, and gives that: they may hold secrets, so no ref will do.
 * What setup did to them goes too, so it has to run again.
 */
export function setCopiesAside(worktree: string, paths: readonly string[]): string {
  updateStamp(worktree, { setup: undefined });
  const folder = mkdtempSync(join(dirname(worktree), '.fleet-set-aside-'));
  for (const path of paths.filter((it) => fileSignature(worktree, it) !== ABSENT)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    renameSync(join(worktree, path), join(folder, path));
  }
  return folder;
}

/** After a checkout: a file that the user has committed since it was copied in is no copy any more. */
export async function forgetTrackedCopies(worktree: string): Promise<void> {
  for (const path of editedCopies(worktree)) {
    if (!(await isTracked(join(worktree, path)))) continue;
    const others = Object.entries(readStamp(worktree)?.included ?? {}).filter(([it]) => it !== path);
    updateStamp(worktree, { included: Object.fromEntries(others) });
  }
}

/** A link on the way would lead out of the worktree. A folder that is missing will be made. */
export function staysInside(worktree: string, path: string): boolean {
  const folder = dirname(path);
  if (folder === '.') return true;
  if (!staysInside(worktree, folder)) return false;
  return lstatSync(join(worktree, folder), { throwIfNoEntry: false })?.isDirectory() ?? true;
}
