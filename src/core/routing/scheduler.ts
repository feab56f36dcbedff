import { formatClock, listSome } from '../format.ts';
import { isActive, isFinished, type MissionRecord } from '../state/records.ts';
import type { Candidate, RouteRequest, Policy } from './request.ts';
import { route, type Route } from './router.ts';

export interface Situation {
  missions: ReadonlyMap<string, MissionRecord>;
  /** The enabled ships. */
  ships: readonly Omit<Candidate, 'hasFreeSlot'>[];
  /** Ids of the running missions whose agent waits for the user. */
  awaitingUser: ReadonlySet<string>;
  policy: Policy;
  now: number;
}

/** A blocked mission waits for a prerequisite that nothing is going to finish. */
export type Decision = Route | { kind: 'blocked'; reason: string };

/** Decides what becomes of each queued mission, first come first served. */
export function schedule(situation: Situation): Map<string, Decision> {
  const { missions, now } = situation;
  const blocked = findBlocked(missions);
  const dispatch = dispatcher(situation);
  const decisions = new Map<string, Decision>();
  for (const [id, record] of missions) {
    if (record.state !== 'queued') continue;
    const reason = blocked.get(id);
    decisions.set(
      id,
      reason ? { kind: 'blocked', reason } : (notYet(record, missions, now) ?? dispatch(requestOf(record))),
    );
  }
  return decisions;
}

export function requestOf({ mission, ship, level, work, placement, setbacks }: MissionRecord): RouteRequest {
  const last = ship && level && work.briefed ? { ship, level } : undefined;
  return { mission, placement, last, displaced: Boolean(setbacks.limit) };
}

/** What a mission waits for before it needs a ship. */
function notYet(record: MissionRecord, missions: Situation['missions'], now: number): Route | undefined {
  const awaited = unfinishedPrerequisites(record, missions);
  if (awaited.length > 0) return { kind: 'wait', reason: `Waits for ${listSome(awaited)}` };
  const { retryAt: until = 0, reason } = record;
  if (until <= now) return undefined;
  return { kind: 'wait', reason: `Tries again at ${formatClock(until, now)}. ${reason}`, until };
}

/** Routes one mission after another. Each that is placed takes up a slot. */
function dispatcher({ missions, ships, awaitingUser, policy, now }: Situation): (it: RouteRequest) => Route {
  const candidates = ships.map((standing) => ({ ...standing, hasFreeSlot: true, working: 0, running: 0 }));
  const byId = new Map(candidates.map((candidate) => [candidate.ship.id, candidate]));
  const board = (shipId: string, isWorking: boolean): void => {
    const candidate = byId.get(shipId);
    if (!candidate) return;
    candidate.running++;
    if (isWorking) candidate.working++;
    // A mission that waits for the user lends its slot, but its agent still takes up memory.
    candidate.hasFreeSlot =
      candidate.working < candidate.ship.slots && candidate.running < 2 * candidate.ship.slots;
  };
  for (const [id, { state, ship }] of missions)
    if (state === 'running' && ship) board(ship, !awaitingUser.has(id));

  // Slots only fill up, so missions of a kind that could not be placed need not be routed again.
  const unplaced = new Map<string, Route>();
  return (request) => {
    const { mission, ...history } = request;
    const kind = JSON.stringify([mission.agent, mission.model, mission.permissions, history]);
    const decision = unplaced.get(kind) ?? route(request, candidates, policy, now);
    if (decision.kind === 'place') board(decision.ship.id, true);
    else unplaced.set(kind, decision);
    return decision;
  };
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
      if (!prerequisite || !isActive(prerequisite))
        blocked.set(id, `Waits for ${awaited}, which ${fateOf(prerequisite)}`);
      else if (!dependants.get(awaited)?.push(id)) dependants.set(awaited, [id]);
    }
  }
  // A map's iterator also visits what is added on the way.
  for (const [id, reason] of blocked) {
    for (const dependant of dependants.get(id) ?? [])
      if (!blocked.has(dependant)) blocked.set(dependant, reason);
  }
  return blocked;
}

function fateOf(record: MissionRecord | undefined): string {
  if (!record) return 'was discarded';
  return record.state === 'failed' ? 'failed' : 'was stopped';
}
