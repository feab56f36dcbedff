import { cpSync, lstatSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import type { FleetLocation } from '../location.ts';
import type { Secrets } from '../secrets.ts';
import { isEnvFile, listIncluded } from './include-list.ts';
import { ABSENT, fileSignature, isFile, isUntouched } from './signature.ts';
import { readStamp, updateStamp } from './stamp.ts';

/** Copies in the ignored files that `.worktreeinclude` matches. A copy that nobody has edited is replaced, or removed if it is no longer listed. */
export async function copyIncluded(location: FleetLocation, worktree: string): Promise<void> {
  const { included = {}, originals = {}, amended = [] } = readStamp(worktree) ?? {};
  const listed = new Set(await listIncluded(location));
  const original = (path: string): string => fileSignature('', realpathSync(join(location.checkout, path)));
  const isAbsent = (path: string): boolean => fileSignature(worktree, path) === ABSENT;
  // What setup added to a copy stays for as long as the original does.
  const isCurrent = (path: string): boolean =>
    amended.includes(path) && listed.has(path) && !isAbsent(path) && originals[path] === original(path);
  const due = [...new Set([...listed, ...Object.keys(included)])].filter(
    (path) =>
      isPlainFolder(worktree, dirname(path)) &&
      (isUntouched(worktree, path, included) || (listed.has(path) && isAbsent(path))) &&
      !isCurrent(path),
  );
  if (due.length === 0) return;

  if (due.some((path) => amended.includes(path)))
    updateStamp(worktree, { setup: undefined, amended: amended.filter((path) => !due.includes(path)) });
  // Noted first, so that not even a crash leaves a copy that Fleet would commit.
  for (const path of due) included[path] ??= ABSENT;
  updateStamp(worktree, { included });
  for (const path of due) {
    if (listed.has(path)) {
      originals[path] = original(path);
      cpSync(join(location.checkout, path), join(worktree, path), { dereference: true, recursive: true });
      included[path] = fileSignature(worktree, path);
    } else {
      rmSync(join(worktree, path), { recursive: true, force: true });
    }
  }
  updateStamp(worktree, { included, originals });
}

/** The copies that have changed since Fleet or setup last wrote them. */
export function editedCopies(worktree: string): string[] {
  const { included = {} } = readStamp(worktree) ?? {};
  return Object.keys(included).filter(
    (path) =>
      isPlainFolder(worktree, dirname(path)) &&
      ![ABSENT, included[path]].includes(fileSignature(worktree, path)),
  );
}

/** Takes the changes to these copies for setup's own, and so for nobody's edits. */
export function markAmended(worktree: string, paths: readonly string[]): void {
  if (paths.length === 0) return;
  const { included = {}, amended = [] } = readStamp(worktree) ?? {};
  for (const path of paths) included[path] = fileSignature(worktree, path);
  updateStamp(worktree, { included, amended: [...new Set([...amended, ...paths])] });
}

/** Learns the secrets in each env file that was copied in. */
export function noteCopiedSecrets(secrets: Secrets, worktree: string): void {
  for (const path of Object.keys(readStamp(worktree)?.included ?? {}).filter(isEnvFile)) {
    const file = join(worktree, path);
    if (isFile(file)) secrets.addEnvFile(parseEnv(new TextDecoder().decode(readFileSync(file))));
  }
}

/** A link on the way would carry the copy out of the worktree. A folder that is missing will be made. */
function isPlainFolder(worktree: string, folder: string): boolean {
  if (folder === '.') return true;
  if (!isPlainFolder(worktree, dirname(folder))) return false;
  return lstatSync(join(worktree, folder), { throwIfNoEntry: false })?.isDirectory() ?? true;
}
