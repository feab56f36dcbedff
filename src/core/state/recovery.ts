import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readJson, writeJson } from '../files.ts';
import type { FleetLocation } from '../location.ts';
import type { JournalEvent } from './events.ts';
import type { FleetState, MissionRecord } from './records.ts';

interface Copy {
  stateDir: string;
  record: MissionRecord;
}

const NAME = '.fleet-mission.json';

/** Keeps a mission's record beside its worktree too, so that a damaged journal orphans no work. */
export function copyRecord({ stateDir }: FleetLocation, record: MissionRecord): void {
  const slot = record.worktree && dirname(record.worktree);
  if (slot && existsSync(slot)) writeJson(join(slot, NAME), { stateDir, record } satisfies Copy);
}

/** For a worktree that its mission has let go of. */
export function dropCopy(worktree: string): void {
  rmSync(join(dirname(worktree), NAME), { force: true });
}

/** The events that bring back what the copies know and a damaged journal does not. */
export function recoverRecords({ home, stateDir }: FleetLocation, { missions }: FleetState): JournalEvent[] {
  const root = join(home, 'worktrees');
  return (existsSync(root) ? readdirSync(root) : []).flatMap((slot) => {
    const copy = readJson<Copy>(join(root, slot, NAME));
    if (copy?.stateDir !== stateDir) return [];
    const { record } = copy;
    const known = missions.get(record.mission.id);
    const isNews =
      !known ||
      known.changedAt < record.changedAt ||
      (known.changedAt === record.changedAt && known.state !== record.state);
    // A repository that was deleted and cloned again to the same place has none of that work.
    const isOfThisClone = record.run !== undefined || isRegistered(record.worktree);
    return isNews && isOfThisClone ? { type: 'recovered', record } : [];
  });
}

function isRegistered(worktree = ''): boolean {
  const link = join(worktree, '.git');
  const entry =
    existsSync(link) && resolve(worktree, readFileSync(link, 'utf8').replace(/^gitdir: |\n$/g, ''));
  return Boolean(entry && existsSync(entry));
}
