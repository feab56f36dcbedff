import type { Config } from '../config/types.ts';
import type { JournalEvent } from '../state/events.ts';
import { isMerging, type MissionRecord } from '../state/records.ts';

export interface LandingOrder {
  /** Those that can land now, each after its prerequisites. */
  ready: MissionRecord[];
  /** Why each of the others waits. One is `blocked` if it will not land until the user acts. */
  held: Map<string, { reason: string; blocked: boolean }>;
}

/** Sorts out the merge queue. */
export function orderLandings(missions: ReadonlyMap<string, MissionRecord>): LandingOrder {
  const ready = new Map<string, MissionRecord>();
  const held: LandingOrder['held'] = new Map();
  const unmerged = ({ mission }: MissionRecord): MissionRecord[] =>
    mission.depends.flatMap((id) => missions.get(id) ?? []).filter(({ state }) => state !== 'merged');
  const isAsking = (record: MissionRecord): boolean => record.state === 'done' && isMerging(record);
  const isSorted = (record: MissionRecord): boolean =>
    !isAsking(record) || ready.has(record.mission.id) || held.has(record.mission.id);

  function sort(record: MissionRecord): void {
    const obstacles = unmerged(record).filter(({ mission }) => !ready.has(mission.id));
    const isStuck = (it: MissionRecord): boolean =>
      held.get(it.mission.id)?.blocked ??
      !(it.state === 'running' || (it.state === 'queued' && it.work.briefed));
    const obstacle = obstacles.find(isStuck) ?? obstacles[0];
    if (obstacle)
      held.set(record.mission.id, {
        reason: `Waits for ${obstacle.mission.id} to be merged`,
        blocked: isStuck(obstacle),
      });
    else ready.set(record.mission.id, record);
  }

  // Missions are mostly recorded after their prerequisites, so one pass mostly does it.
  let left = [...missions.values()].filter(isAsking);
  while (left.length > 0) {
    const before = left.length;
    for (const record of left) if (unmerged(record).every(isSorted)) sort(record);
    left = left.filter((record) => !isSorted(record));
    // Definitions from different versions of the config can form a cycle.
    if (left.length === before) left.splice(0).forEach(sort);
  }
  return { ready: [...ready.values()], held };
}

/** What puts a mission that has just become done in the merge queue, if the config asks for that. */
export function autoLanding(id: string, { mode, method }: Config['merge']): JournalEvent[] {
  return mode === 'auto'
    ? [{ type: 'landing', id, landing: { by: 'auto', squash: method === 'squash', mends: 0 } }]
    : [];
}
