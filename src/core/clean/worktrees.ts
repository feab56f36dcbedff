import { existsSync, lstatSync, statSync } from 'node:fs';
import { realpath, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { EngineParts } from '../engine/handler.ts';
import { messageOf } from '../errors.ts';
import { makePrivateFolder } from '../files.ts';
import { contend, type Lock } from '../ipc/lock.ts';
import type { FleetLocation } from '../location.ts';
import type { PoolEntry } from '../state/records.ts';
import { isCheckedOut } from '../worktrees/checkout.ts';
import { reasonToKeep, removeWorktree } from '../worktrees/removal.ts';
import { findDock, readStamp, updateStamp } from '../worktrees/stamp.ts';
import { unless, type Find } from './items.ts';
import { childrenOf } from './size.ts';

const DOCK_IN_USE = 'a check is running in it';

export async function findWorktrees(parts: EngineParts): Promise<Find[]> {
  const { missions, pool } = parts.journal.state;
  const inUse = [...missions.values()].flatMap(({ worktree: path, mission: { id } }): Find[] =>
    path ? [{ path, kind: 'worktree', mission: id, ...unless(`${id} is not merged or discarded`) }] : [],
  );
  const pooled = await Promise.all([...pool].map(([path, entry]) => inPool(parts, path, entry)));
  return [...inUse, ...pooled, ...(await theDock(parts))];
}

/** The folders among the worktrees that no fleet accounts for. */
export async function findStrays(parts: EngineParts): Promise<Find[]> {
  const { location } = parts;
  const found: Find[] = [];
  for (const path of await childrenOf(await realpath(makePrivateFolder(join(location.home, 'worktrees'))))) {
    // One that a runner has just removed is no stray.
    if (!isStray(parts, path) || !lstatSync(path, { throwIfNoEntry: false })) continue;
    const checkouts = await checkoutsIn(path);
    const reasons = await Promise.all(
      checkouts.map(async (it) =>
        isFleets(it) ? judge(it) : 'it holds a repository that Fleet cannot vouch for',
      ),
    );
    const isUnlinked = checkouts.length === 0 && readStamp(join(path, 'checkout'))?.checkedOut;
    const reason = isUnlinked
      ? 'it was a worktree, and git can no longer tell whether its files are saved'
      : reasons.find(Boolean);
    const remove = async (): Promise<void> => {
      for (const checkout of checkouts) await removeWorktree(location, checkout);
      await rm(path, { recursive: true, force: true });
    };
    found.push({
      path,
      kind: 'stray',
      goes: reason ? 'never' : 'if-named',
      reason: reason ?? 'no fleet knows what it is',
      remove,
    });
  }
  return found;
}

async function inPool({ pool }: EngineParts, path: string, entry: PoolEntry): Promise<Find> {
  const remove = (): Promise<string | undefined> => pool.free(path);
  const kind = entry.state === 'preparing' || entry.state === 'ready' ? 'spare' : 'worktree';
  // One that a runner is still making or removing is judged when that is over.
  const reason =
    'job' in entry ? undefined : await judge(path, 'savedAs' in entry ? entry.savedAs : undefined);
  return { path, kind, ...unless(reason), remove };
}

async function theDock({ location, pool }: EngineParts): Promise<Find[]> {
  const path = findDock(location);
  if (!path) return [];
  const remove = async (): Promise<string | undefined> => {
    const lock = await lockDock(location);
    if (!lock) return DOCK_IN_USE;
    try {
      // No agent works there, and each commit that it shows is made anew for its check.
      updateStamp(path, { isDock: false, checkedOut: false });
      pool.retire(path);
    } finally {
      lock.release();
    }
    return pool.reasonItStayed(path);
  };
  const lock = await lockDock(location);
  lock?.release();
  return [{ path, kind: 'dock', ...unless(lock ? undefined : DOCK_IN_USE), remove }];
}

async function lockDock({ stateDir, home }: FleetLocation): Promise<Lock | undefined> {
  const { lock, holder } = await contend(join(stateDir, 'locks', 'dock', '0'), home);
  holder?.destroy();
  return lock;
}

/** The outermost repositories and worktrees under a path. It follows no link. */
async function checkoutsIn(path: string): Promise<string[]> {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return [];
  if (existsSync(join(path, '.git'))) return [path];
  const found: string[] = [];
  for (const child of await childrenOf(path)) found.push(...(await checkoutsIn(child)));
  return found;
}

/** A clone that was put beside a worktree has the same stamp, but keeps its commits to itself. */
function isFleets(checkout: string): boolean {
  return isCheckedOut(checkout) && statSync(join(checkout, '.git')).isFile();
}

function isStray({ location, journal }: EngineParts, folder: string): boolean {
  const { fleet, isDock } = readStamp(join(folder, 'checkout')) ?? {};
  if (fleet !== location.folder) return !fleet || !existsSync(fleet);
  const { missions, pool } = journal.state;
  const known = [
    ...pool.keys(),
    ...[...missions.values()].map(({ worktree }) => worktree),
    isDock && findDock(location),
  ];
  return !known.some((worktree) => worktree && dirname(worktree) === folder);
}

function judge(worktree: string, savedAs?: string): Promise<string | undefined> {
  return reasonToKeep(worktree, savedAs).catch(
    (error: unknown) => `git cannot tell whether its files are saved (${messageOf(error)})`,
  );
}
