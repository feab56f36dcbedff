import { cpSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { isTracked } from '../git/git.ts';
import type { FleetLocation } from '../location.ts';
import type { Secrets } from '../secrets.ts';
import { setCopiesAside, staysInside } from './edited-copies.ts';
import { isEnvFile, listIncluded } from './include-list.ts';
import { ABSENT, changedDuring, fileSignature, isFile, isUntouched } from './signature.ts';
import { readStamp, updateStamp } from './stamp.ts';

/** The files of the user's checkout that `.worktreeinclude` matches now. */
interface Originals {
  checkout: string;
  listed: ReadonlySet<string>;
}

/** Copies in the ignored files that `.worktreeinclude` matches. A copy that nobody has edited is renewed, or removed if it is no longer listed. */
export async function copyIncluded(location: FleetLocation, worktree: string): Promise<void> {
  const now = await findOriginals(location);
  const { included = {}, originals = {}, amended = [] } = readStamp(worktree) ?? {};
  const isDue = (path: string): boolean => {
    if (!isUntouched(worktree, path, included))
      return now.listed.has(path) && fileSignature(worktree, path) === ABSENT;
    // Renewing what setup has changed costs a setup, so it waits for a reason.
    if (amended.includes(path)) return originals[path] !== signatureOf(now, path);
    return now.listed.has(path) || included[path] !== ABSENT;
  };
  const paths = [...new Set([...now.listed, ...Object.keys(included)])].filter((path) =>
    staysInside(worktree, path),
  );
  const standIns = await findStandIns(worktree, paths);
  if (standIns.length > 0) setCopiesAside(worktree, standIns);
  renew(now, worktree, paths.filter(isDue));
}

/** Runs setup on copies that it has not changed before, and takes what it does to them for nobody's edit. */
export async function withFreshCopies<Result>(
  location: FleetLocation,
  worktree: string,
  setUp: () => Promise<Result>,
): Promise<Result> {
  const changedBefore = new Set(readStamp(worktree)?.amended);
  const used = untouchedCopies(worktree).filter((path) => changedBefore.has(path));
  if (used.length > 0) renew(await findOriginals(location), worktree, used);

  const untouched = untouchedCopies(worktree);
  const { included = {}, amended = [] } = readStamp(worktree) ?? {};
  try {
    return await setUp();
  } finally {
    const changed = untouched.filter((path) => !isUntouched(worktree, path, included));
    for (const path of changed) included[path] = fileSignature(worktree, path);
    if (changed.length > 0) updateStamp(worktree, { included, amended: [...amended, ...changed] });
  }
}

/** Learns the secrets in each env file that was copied in. Setup may have moved a copy, so the originals count too. */
export function noteCopiedSecrets(
  { secrets, location }: { secrets: Secrets; location: FleetLocation },
  worktree: string,
): void {
  const paths = Object.keys(readStamp(worktree)?.included ?? {}).filter(isEnvFile);
  for (const file of paths.flatMap((path) => [join(worktree, path), join(location.checkout, path)]))
    if (isFile(file)) secrets.addEnvFile(parseEnv(new TextDecoder().decode(readFileSync(file))));
}

function renew(now: Originals, worktree: string, paths: readonly string[]): void {
  if (paths.length === 0) return;
  const { included = {}, originals = {}, amended = [] } = readStamp(worktree) ?? {};
  // An edit that somebody made while setup ran looks like setup's own, so these are not simply deleted.
  const bySetup = paths.filter((path) => amended.includes(path));
  if (bySetup.length > 0) setCopiesAside(worktree, bySetup);

  // Noted first, so that not even a crash leaves a copy that Fleet would commit.
  for (const path of paths) included[path] ??= ABSENT;
  updateStamp(worktree, { included, amended: amended.filter((path) => !bySetup.includes(path)) });
  try {
    for (const path of paths) {
      const copy = join(worktree, path);
      originals[path] = signatureOf(now, path);
      if (now.listed.has(path))
        cpSync(join(now.checkout, path), copy, { dereference: true, recursive: true });
      else rmSync(copy, { recursive: true, force: true });
      included[path] = fileSignature(worktree, path);
    }
  } finally {
    updateStamp(worktree, { included, originals });
  }
}

/** What setup made at these paths for lack of an original, say from `.env.example`. */
async function findStandIns(worktree: string, paths: readonly string[]): Promise<string[]> {
  const { included = {}, setupTimes } = readStamp(worktree) ?? {};
  const standIns: string[] = [];
  for (const path of paths) {
    const isBySetup = !Object.hasOwn(included, path) && changedDuring(worktree, path, setupTimes);
    if (isBySetup && !(await isTracked(join(worktree, path)))) standIns.push(path);
  }
  return standIns;
}

function untouchedCopies(worktree: string): string[] {
  const { included = {} } = readStamp(worktree) ?? {};
  return Object.keys(included).filter(
    (path) => staysInside(worktree, path) && isUntouched(worktree, path, included),
  );
}

async function findOriginals(location: FleetLocation): Promise<Originals> {
  return { checkout: location.checkout, listed: new Set(await listIncluded(location)) };
}

function signatureOf({ checkout, listed }: Originals, path: string): string {
  return listed.has(path) ? fileSignature('', realpathSync(join(checkout, path))) : ABSENT;
}
