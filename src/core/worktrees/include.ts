import { cpSync, lstatSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { isTracked } from '../git/git.ts';
import type { FleetLocation } from '../location.ts';
import type { Secrets } from '../secrets.ts';
import { isEnvFile, listIncluded } from './include-list.ts';
import { ABSENT, changedDuring, fileSignature, isFile, isUntouched } from './signature.ts';
import { readStamp, updateStamp } from './stamp.ts';

/**
 * Copies in the ignored files that `.worktreeinclude` matches. A copy that nobody has edited is replaced,
 * or removed if it is no longer listed. Where that undoes work of setup's, setup has to run again.
 */
export async function copyIncluded(location: FleetLocation, worktree: string): Promise<void> {
  const listed = new Set(await listIncluded(location));
  const standIns = await findStandIns(worktree, listed);
  const { included = {}, originals = {}, amended = [] } = readStamp(worktree) ?? {};
  const source = (path: string): string => join(location.checkout, path);
  const original = (path: string): string =>
    listed.has(path) ? fileSignature('', realpathSync(source(path))) : ABSENT;
  const isSetups = (path: string): boolean => amended.includes(path) || standIns.has(path);
  const isDue = (path: string): boolean =>
    isUntouched(worktree, path, included)
      ? originals[path] !== original(path) || (listed.has(path) && !amended.includes(path))
      : listed.has(path) && (fileSignature(worktree, path) === ABSENT || standIns.has(path));

  const due = [...new Set([...listed, ...Object.keys(included)])].filter(
    (path) => isPlainFolder(worktree, dirname(path)) && isDue(path),
  );
  if (due.length === 0) return;
  if (due.some(isSetups))
    updateStamp(worktree, { setup: undefined, amended: amended.filter((path) => !due.includes(path)) });
  for (const path of due)
    if (isSetups(path) || !listed.has(path)) rmSync(join(worktree, path), { recursive: true, force: true });

  // Noted first, so that not even a crash leaves a copy that Fleet would commit.
  for (const path of due) included[path] ??= ABSENT;
  updateStamp(worktree, { included });
  for (const path of due) {
    originals[path] = original(path);
    if (listed.has(path)) cpSync(source(path), join(worktree, path), { dereference: true, recursive: true });
    included[path] = fileSignature(worktree, path);
  }
  updateStamp(worktree, { included, originals });
}

/** What the first setup made for lack of an original, say from `.env.example`. No agent had run by then. */
async function findStandIns(worktree: string, listed: ReadonlySet<string>): Promise<Set<string>> {
  const { included = {}, setupTimes = [] } = readStamp(worktree) ?? {};
  const standIns = new Set<string>();
  for (const path of listed) {
    if (Object.hasOwn(included, path) || !isPlainFolder(worktree, dirname(path))) continue;
    if (changedDuring(worktree, path, setupTimes.slice(0, 1)) && !(await isTracked(join(worktree, path))))
      standIns.add(path);
  }
  return standIns;
}

/** Runs setup on copies that it has not changed before, and takes what it does to them for nobody's edit. */
export async function withFreshCopies<Result>(
  location: FleetLocation,
  worktree: string,
  setUp: () => Promise<Result>,
): Promise<Result> {
  if (readStamp(worktree)?.amended?.length) {
    updateStamp(worktree, { originals: undefined });
    await copyIncluded(location, worktree);
  }
  const { included = {}, amended = [] } = readStamp(worktree) ?? {};
  const fresh = Object.keys(included).filter((path) => isUntouched(worktree, path, included));
  try {
    return await setUp();
  } finally {
    const changed = fresh.filter((path) => !isUntouched(worktree, path, included));
    for (const path of changed) included[path] = fileSignature(worktree, path);
    if (changed.length > 0) updateStamp(worktree, { included, amended: [...amended, ...changed] });
  }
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
