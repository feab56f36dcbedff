import { formatClock, listSome } from '../format.ts';
import { isActive, isFinished, type MissionRecord } from '../state/records.ts';
import type { Berth, Passenger, Policy } from './passenger.ts';
import { route, type Route } from './router.ts';

export interface Situation {
  missions: ReadonlyMap<string, MissionRecord>;
  /** The enabled ships. */
  ships: readonly Omit<Berth, 'hasFreeSlot'>[];
  /** Ids of the running missions whose agent waits for the user. */
  awaitingUser: ReadonlySet<string>;
  policy: Policy;
  now: number;
}

/** A blocked mission waits for a prerequisite that nothing is going to finish. */
export type Decision = Route | { kind: 'blocked'; reason: string };

/** Decides what becomes of each queued mission, first come first served. */
export function schedule({ missions, ships, awaitingUser, policy, now }: Situation): Map<string, Decision> {
  const load = new Map(ships.map(({ ship }) => [ship.id, { working: 0, all: 0 }]));
  const occupy = (shipId: string, isWorking: boolean): void => {
    const { working = 0, all = 0 } = load.get(shipId) ?? {};
    load.set(shipId, { working: working + Number(isWorking), all: all + 1 });
  };
  const survey = (): Berth[] =>
    ships.map((standing) => {
      const { working = 0, all = 0 } = load.get(standing.ship.id) ?? {};
      // A mission that waits for the user lends its slot, but its agent still takes up memory.
      return { ...standing, hasFreeSlot: working < standing.ship.slots && all < 2 * standing.ship.slots };
    });

  for (const [id, { state, ship }] of missions)
    if (state === 'running' && ship) occupy(ship, !awaitingUser.has(id));

  const blocked = findBlocked(missions);
  const decisions = new Map<string, Decision>();
  // Slots only fill up, so missions of a kind that could not be placed need not be routed again.
  const unplaced = new Map<string, Route>();
  let berths = survey();
  for (const [id, record] of missions) {
    if (record.state !== 'queued') continue;
    const blocker = blocked.get(id);
    const awaited = unfinishedPrerequisites(record, missions);
    if (blocker) {
      decisions.set(id, { kind: 'blocked', reason: blocker });
    } else if (awaited.length > 0) {
      decisions.set(id, { kind: 'wait', reason: `Waits for ${listSome(awaited)}` });
    } else if (record.retryAt && record.retryAt > now) {
      const reason = `Tries again at ${formatClock(record.retryAt, now)}. ${record.reason}`;
      decisions.set(id, { kind: 'wait', reason, until: record.retryAt });
    } else {
      const passenger = passengerOf(record);
      const { agent, model, permissions } = record.mission;
      const kind = JSON.stringify([agent, model, permissions, passenger.last, passenger.placement]);
      const decision = unplaced.get(kind) ?? route(passenger, berths, policy, now);
      if (decision.kind !== 'place') unplaced.set(kind, decision);
      decisions.set(id, decision);
      if (decision.kind !== 'place') continue;
      occupy(decision.ship.id, true);
      berths = survey();
    }
  }
  return decisions;
}

export function passengerOf({ mission, ship, level, work, placement }: MissionRecord): Passenger {
  return { mission, placement, last: ship && level && work.briefed ? { ship, level } : undefined };
}

/** A mission that has begun has its prerequisites' work already. */
function unfinishedPrerequisites(record: MissionRecord, missions: Situation['missions']): string[] {
  return record.work.briefed ? [] : record.mission.depends.filter((id) => !isFinished(missions.get(id)));
}

/** The queued missions that can never start as things stand, each with the reason. */
function findBlocked(missions: Situation['missions']): Map<string, string> {
  const blocked = new Map<string, string>();
  const dependants = new Map<string, string[]>();
  for (const [id, record] of missions) {
    if (record.state !== 'queued') continue;
    for (const awaited of unfinishedPrerequisites(record, missions)) {
      const prerequisite = missions.get(awaited);
      if (prerequisite && isActive(prerequisite)) {
        dependants
          .set(awaited, dependants.get(awaited) ?? [])
          .get(awaited)
          ?.push(id);
      } else {
        const fate = !prerequisite
          ? 'was discarded'
          : prerequisite.state === 'failed'
            ? 'failed'
            : 'was stopped';
        blocked.set(id, `Waits for ${awaited}, which ${fate}`);
      }
    }
  }
  // A map's iterator also visits what is added on the way.
  for (const [id, reason] of blocked) {
    for (const dependant of dependants.get(id) ?? [])
      if (!blocked.has(dependant)) blocked.set(dependant, reason);
  }
  return blocked;
}
