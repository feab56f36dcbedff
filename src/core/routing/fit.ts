import type { PermissionLevel } from '../adapter/contract.ts';
import { LEVELS } from '../config/levels.ts';
import type { Ship } from '../config/types.ts';
import { listSome } from '../format.ts';
import type { Candidate, RouteRequest, Policy } from './request.ts';

export interface Screening {
  /** The ships that the mission's `agent`, or the user's choice, leaves. */
  named: Candidate[];
  /** The ships of the kind that the mission asks for. */
  matching: Candidate[];
  /** Those of them that could take it, given quota and a slot. */
  able: Candidate[];
  misfit: Misfit;
}

/** Says why a ship is no use to a mission, however long it waits. Continues a sentence about the ship. */
type Misfit = (candidate: Candidate) => string | undefined;

/** Sorts the ships by all that does not pass with time. */
export function screen(request: RouteRequest, candidates: readonly Candidate[], policy: Policy): Screening {
  const name = byName(request);
  const named = candidates.filter((candidate) => !name(candidate));
  const model = byModel(request, named, candidates);
  const matching = named.filter((candidate) => !model(candidate));
  const loyalty = byLoyalty(request, matching, policy);
  const permissions = byPermissions(request, matching);
  const billing = byBilling(request, matching, policy);
  const misfit: Misfit = (candidate) =>
    name(candidate) ??
    model(candidate) ??
    loyalty(candidate) ??
    permissions(candidate) ??
    (candidate.problem ? `cannot work: ${candidate.problem}` : billing(candidate));
  return { named, matching, able: matching.filter((candidate) => !misfit(candidate)), misfit };
}

function byName({ mission: { agent }, placement }: RouteRequest): Misfit {
  if (placement?.ship)
    return ({ ship }) => (ship.id === placement.ship ? undefined : 'is not the ship that you chose');
  return ({ ship }) =>
    agent && !isNamed(ship, agent) ? `is not what the mission's agent key names (${agent})` : undefined;
}

/** Vendors list only some of their models. One that nobody lists stays with the vendor that first took it. */
function byModel(
  { mission: { model }, last, placement }: RouteRequest,
  named: readonly Candidate[],
  all: readonly Candidate[],
): Misfit {
  if (!model || placement?.ship) return () => undefined;
  const isListed = named.some((candidate) => offers(candidate, model));
  const lastAdapter = all.find(({ ship }) => ship.id === last?.ship)?.ship.adapter;
  return (candidate) => {
    const hasModel = isListed
      ? offers(candidate, model)
      : candidate.ship.adapter === (lastAdapter ?? candidate.ship.adapter);
    return hasModel ? undefined : `does not offer ${model}`;
  };
}

/** A mission that names no level is taken to edit, unless none of its ships may. */
function byPermissions(request: RouteRequest, matching: readonly Candidate[]): Misfit {
  const { mission, last } = request;
  const wanted = mission.permissions ?? last?.level;
  const needsToEdit = wanted
    ? wanted !== 'read-only'
    : matching.some(({ ship }) => ship.permissions !== 'read-only');
  const enforcedSoFar = request.placement?.ship
    ? []
    : matching.find(({ ship }) => ship.id === last?.ship)?.levels;
  return ({ ship, levels }) => {
    const level = levelOn(ship, request);
    if (needsToEdit && level === 'read-only' && ship.id !== last?.ship) return 'may only read';
    // A move to a ship that holds its agent to nothing would raise the level in all but name.
    const mustEnforce = level === 'read-only' || (level === 'edit' && enforcedSoFar?.includes(level));
    return mustEnforce && levels && !levels.includes(level) ? `cannot enforce ${level}` : undefined;
  };
}

/** Nobody with a subscription is billed by the token unasked, not even while that subscription is out. */
function byBilling({ placement }: RouteRequest, matching: readonly Candidate[], policy: Policy): Misfit {
  const isGuarded = matching.some(({ hasSubscription }) => hasSubscription);
  const unheard = matching.find((candidate) => mayBeSubscription(candidate) && !candidate.problem);
  return (candidate) => {
    if (policy.use_metered || placement?.ship || !isMetered(candidate)) return undefined;
    if (!isGuarded)
      return unheard && candidate.auth?.loggedIn
        ? `is metered, and ${unheard.ship.id} may be a subscription`
        : undefined;
    return candidate.hasSubscription
      ? 'has lost its subscription login and would be billed by the token: sign in again, or set policy.use_metered'
      : 'is metered, and policy.use_metered is off';
  };
}

/** Unless `on_limit` is `move`, a mission that has begun stays on its ship. */
function byLoyalty({ last }: RouteRequest, matching: readonly Candidate[], { on_limit }: Policy): Misfit {
  const isBound = on_limit !== 'move' && matching.some(({ ship }) => ship.id === last?.ship);
  return ({ ship }) =>
    isBound && ship.id !== last?.ship ? `did not begin it, and policy.on_limit is ${on_limit}` : undefined;
}

export function isMetered({ ship, auth }: Pick<Candidate, 'ship' | 'auth'>): boolean {
  return ship.billing !== 'free' && auth?.mode !== 'subscription';
}

/** Whether it counts as metered only because Fleet has not seen it signed in. */
export function mayBeSubscription(candidate: Candidate): boolean {
  return isMetered(candidate) && !candidate.auth?.loggedIn;
}

/** The narrowest of the ship's level and the mission's. A move never raises it. */
export function levelOn(ship: Ship, { mission, last }: RouteRequest): PermissionLevel {
  const limits = [ship.permissions, mission.permissions, last?.ship === ship.id ? undefined : last?.level];
  return LEVELS.find((level) => limits.includes(level)) ?? ship.permissions;
}

export function isNamed(ship: Ship, name: string): boolean {
  return ship.id === name || ship.adapter === name;
}

export function names(candidates: readonly Candidate[]): string {
  const ids = candidates.map(({ ship }) => ship.id);
  return listSome(ids, 3);
}

/** A short name such as `opus` also stands for the full ids that hold it as a word. */
export function offers({ ship, models = [] }: Candidate, model: string): boolean {
  const words = model.split(/[^\w.]/);
  return ship.model === model || models.some(({ id }) => id === model || words.includes(id));
}
