import type { PermissionLevel } from './adapter/contract.ts';
import { LEVELS } from './config/levels.ts';
import type { Config, Mission, Ship } from './config/types.ts';

/** A ship, and how it stands at this moment. */
export interface Berth {
  ship: Ship;
  hasFreeSlot: boolean;
  /** Why it cannot work: not installed, or signed out. */
  problem?: string;
  /** Whether that is being looked at again. */
  checking?: boolean;
}

export interface Passenger {
  mission: Mission;
  /** The ship that holds its conversation, and the level that it ran at. */
  last?: { ship: string; level: PermissionLevel };
}

export type Route =
  | { kind: 'place'; ship: Ship; level: PermissionLevel; reason: string }
  | { kind: 'wait'; reason: string }
  /** No ship can take it until the user does something. */
  | { kind: 'refuse'; reason: string };

/** Chooses a ship for one mission, and says why. */
export function route(passenger: Passenger, berths: readonly Berth[], policy: Config['policy']): Route {
  const { mission, last } = passenger;
  const matching = berths.filter(({ ship }) => !mission.agent || isNamed(ship, mission.agent));
  if (matching.length === 0) {
    return {
      kind: 'refuse',
      reason: mission.agent ? `No enabled ship is or runs ${mission.agent}.` : 'No ship is enabled.',
    };
  }

  const able = ableToDo(mission, matching);
  if (able.length === 0)
    return { kind: 'refuse', reason: `It needs to edit, but ${names(matching)} may only read.` };

  const working = able.filter(({ problem }) => !problem);
  if (working.length === 0) {
    const checking = able.filter((berth) => berth.checking);
    if (checking.length > 0) return { kind: 'wait', reason: `Checking ${names(checking)}` };
    return { kind: 'refuse', reason: [...new Set(able.map(({ problem }) => problem))].join(' ') };
  }

  const own = working.find(({ ship }) => ship.id === last?.ship);
  const eligible = own ? [own] : working;
  const free = eligible.filter(({ hasFreeSlot }) => hasFreeSlot);
  const [best] = free.toSorted((a, b) => rank(a.ship, policy) - rank(b.ship, policy));
  if (!best) return { kind: 'wait', reason: `Waits for a free slot on ${names(eligible)}` };

  const { ship } = best;
  const level = lowest(ship.permissions, mission.permissions, own ? undefined : last?.level);
  const why = own
    ? 'it holds the conversation'
    : mission.agent
      ? `the mission asks for ${mission.agent}`
      : 'it is the first with a free slot';
  return { kind: 'place', ship, level, reason: `On ${ship.id}: ${why}` };
}

/** A mission that names no level is taken to edit, unless none of its ships may. */
function ableToDo({ permissions }: Mission, berths: readonly Berth[]): readonly Berth[] {
  if (permissions === 'read-only') return berths;
  const editing = berths.filter(({ ship }) => ship.permissions !== 'read-only');
  return editing.length > 0 || permissions ? editing : berths;
}

function isNamed(ship: Ship, name: string): boolean {
  return ship.id === name || ship.adapter === name;
}

function rank(ship: Ship, { prefer }: Config['policy']): number {
  const index = prefer.findIndex((name) => isNamed(ship, name));
  return index < 0 ? prefer.length : index;
}

function lowest(...levels: (PermissionLevel | undefined)[]): PermissionLevel {
  return LEVELS.find((level) => levels.includes(level)) ?? 'edit';
}

function names(berths: readonly Berth[]): string {
  return berths.map(({ ship }) => ship.id).join(' or ');
}
