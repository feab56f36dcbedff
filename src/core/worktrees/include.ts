import { cpSync, lstatSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import type { FleetLocation } from '../location.ts';
import type { Secrets } from '../secrets.ts';
import { isEnvFile, listIncluded } from './include-list.ts';
import { setupTimeOf } from './setup.ts';
import { ABSENT, fileSignature, isFile, isUntouched } from './signature.ts';
import { readStamp, updateStamp } from './stamp.ts';

/** Copies in the ignored files that `.worktreeinclude` matches. A copy that nobody has touched is replaced, or removed if it is no longer listed. */
export async function copyIncluded(location: FleetLocation, worktree: string): Promise<void> {
  const included = { ...readStamp(worktree)?.included };
  const listed = new Set(await listIncluded(location));
  undoOutdatedSetup(location, worktree, listed);
  for (const path of Object.keys(included)) {
    const isWithdrawn =
      !listed.has(path) && isPlainFolder(worktree, dirname(path)) && isUntouched(worktree, path, included);
    if (isWithdrawn) rmSync(join(worktree, path), { recursive: true, force: true });
  }
  const paths = [...listed].filter(
    (path) =>
      isPlainFolder(worktree, dirname(path)) &&
      (fileSignature(worktree, path) === ABSENT || isUntouched(worktree, path, included)),
  );
  if (paths.length === 0) return;

  // Noted first, so that not even a crash leaves a copy that Fleet would commit.
  for (const path of paths) included[path] ??= ABSENT;
  updateStamp(worktree, { included });
  for (const path of paths) {
    cpSync(join(location.checkout, path), join(worktree, path), { dereference: true, recursive: true });
    included[path] = fileSignature(worktree, path);
  }
  updateStamp(worktree, { included });
}

/** Setup may add to a copy, say a port. Once the original has changed or is withdrawn, both are done again. */
function undoOutdatedSetup({ checkout }: FleetLocation, worktree: string, listed: ReadonlySet<string>): void {
  for (const path of editedCopies(worktree)) {
    const setUpAt = setupTimeOf(worktree, path);
    if (!setUpAt || (listed.has(path) && statSync(join(checkout, path)).ctimeMs < setUpAt)) continue;
    updateStamp(worktree, { setup: undefined });
    rmSync(join(worktree, path), { recursive: true });
  }
}

/** The copies that setup, an agent or the user has changed. */
export function editedCopies(worktree: string): string[] {
  const { included = {} } = readStamp(worktree) ?? {};
  return Object.keys(included).filter(
    (path) =>
      isPlainFolder(worktree, dirname(path)) &&
      fileSignature(worktree, path) !== ABSENT &&
      !isUntouched(worktree, path, included),
  );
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
