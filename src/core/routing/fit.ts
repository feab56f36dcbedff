import type { PermissionLevel } from '../adapter/contract.ts';
import { LEVELS } from '../config/levels.ts';
import type { Ship } from '../config/types.ts';
import type { Berth, Passenger, Policy } from './passenger.ts';

export interface Screening {
  /** The ships of the kind that the mission asks for. */
  matching: Berth[];
  /** Those of them that could take it, given quota and a slot. */
  able: Berth[];
  misfit: Misfit;
}

/** Says why a ship is no use to a mission, however long it waits. Continues a sentence about the ship. */
type Misfit = (berth: Berth) => string | undefined;

/** Sorts the ships by all that does not pass with time. */
export function screen(passenger: Passenger, berths: readonly Berth[], policy: Policy): Screening {
  const request = byRequest(passenger, berths);
  const matching = berths.filter((berth) => !request(berth));
  const loyalty = byLoyalty(passenger, matching, policy);
  const permissions = byPermissions(passenger, matching);
  const billing = byBilling(passenger, matching, policy);
  const misfit: Misfit = (berth) =>
    request(berth) ??
    loyalty(berth) ??
    permissions(berth) ??
    (berth.problem ? `cannot work: ${berth.problem}` : billing(berth));
  return { matching, able: matching.filter((berth) => !misfit(berth)), misfit };
}

/** Whether a ship is the kind that the mission asks for, by `agent` and `model`. */
function byRequest({ mission, last, placement }: Passenger, berths: readonly Berth[]): Misfit {
  const { agent, model } = mission;
  if (placement?.ship)
    return ({ ship }) => (ship.id === placement.ship ? undefined : 'is not the ship that you chose');

  const named = berths.filter(({ ship }) => !agent || isNamed(ship, agent));
  // Vendors list only some of their models. One that nobody lists stays with the vendor that first took it.
  const isListed = model !== undefined && named.some((berth) => offers(berth, model));
  const lastAdapter = berths.find(({ ship }) => ship.id === last?.ship)?.ship.adapter;
  return (berth) => {
    if (agent && !isNamed(berth.ship, agent)) return `is not what the mission's agent key names (${agent})`;
    if (!model) return undefined;
    const hasModel = isListed
      ? offers(berth, model)
      : berth.ship.adapter === (lastAdapter ?? berth.ship.adapter);
    return hasModel ? undefined : `does not offer ${model}`;
  };
}

/** A mission that names no level is taken to edit, unless none of its ships may. */
function byPermissions(passenger: Passenger, matching: readonly Berth[]): Misfit {
  const { mission, last } = passenger;
  const wanted = mission.permissions ?? last?.level;
  const needsToEdit = wanted
    ? wanted !== 'read-only'
    : matching.some(({ ship }) => ship.permissions !== 'read-only');
  const enforcedSoFar = passenger.placement?.ship
    ? []
    : matching.find(({ ship }) => ship.id === last?.ship)?.levels;
  return ({ ship, levels }) => {
    const level = levelOn(ship, passenger);
    if (needsToEdit && level === 'read-only' && ship.id !== last?.ship) return 'may only read';
    // A move to a ship that holds its agent to nothing would raise the level in all but name.
    const mustEnforce = level === 'read-only' || (level === 'edit' && enforcedSoFar?.includes(level));
    return mustEnforce && levels && !levels.includes(level) ? `cannot enforce ${level}` : undefined;
  };
}

/** Nobody with a subscription is billed by the token unasked, not even while that subscription is out. */
function byBilling({ placement }: Passenger, matching: readonly Berth[], policy: Policy): Misfit {
  const isGuarded = matching.some(({ hasSubscription }) => hasSubscription);
  const silent = matching.find(
    (berth) => isMetered(berth) && !berth.auth && !berth.problem && berth.isSilent,
  );
  return (berth) => {
    if (policy.use_metered || placement?.ship || !isMetered(berth)) return undefined;
    if (!isGuarded) return silent && berth.auth && `is metered, and ${silent.ship.id} may be a subscription`;
    return berth.hasSubscription
      ? 'has lost its subscription login and would be billed by the token: sign in again, or set policy.use_metered'
      : 'is metered, and policy.use_metered is off';
  };
}

/** Unless `on_limit` is `move`, a mission that has begun stays on its ship. */
function byLoyalty({ last }: Passenger, matching: readonly Berth[], { on_limit }: Policy): Misfit {
  const isBound = on_limit !== 'move' && matching.some(({ ship }) => ship.id === last?.ship);
  return ({ ship }) =>
    isBound && ship.id !== last?.ship ? `did not begin it, and policy.on_limit is ${on_limit}` : undefined;
}

export function isMetered({ ship, auth }: Pick<Berth, 'ship' | 'auth'>): boolean {
  return ship.billing !== 'free' && auth?.mode !== 'subscription';
}

/** The narrowest of the ship's level and the mission's. A move never raises it. */
export function levelOn(ship: Ship, { mission, last }: Passenger): PermissionLevel {
  const limits = [ship.permissions, mission.permissions, last?.ship === ship.id ? undefined : last?.level];
  return LEVELS.find((level) => limits.includes(level)) ?? ship.permissions;
}

export function isNamed(ship: Ship, name: string): boolean {
  return ship.id === name || ship.adapter === name;
}

/** A short name such as `opus` also stands for the full ids that hold it as a word. */
function offers({ ship, models = [] }: Berth, model: string): boolean {
  const words = model.split(/[^\w.]/);
  return ship.model === model || models.some(({ id }) => id === model || words.includes(id));
}
