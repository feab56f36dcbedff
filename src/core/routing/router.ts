import { describeGate } from '../accounts/headroom.ts';
import type { PermissionLevel } from '../adapter/contract.ts';
import type { Ship } from '../config/types.ts';
import { listSome } from '../format.ts';
import { isMetered, levelOn, screen, type Screening } from './fit.ts';
import type { Berth, Passenger, Policy } from './passenger.ts';
import { choose, offerOf, type Offer } from './strategy.ts';

export type Route =
  | Place
  /** `until` is when the answer may change by itself. */
  | { kind: 'wait'; reason: string; until?: number; forQuota?: true }
  /** No ship can take it until the user does something. */
  | { kind: 'refuse'; reason: string };

export interface Place {
  kind: 'place';
  reason: string;
  ship: Ship;
  level: PermissionLevel;
  model?: string;
  /** Whether the run may be billed by the token. */
  metered: boolean;
}

/** A mission keeps its conversation, rather than moves, for a reset that is this near. */
const WORTH_WAITING_MS = 10 * 60_000;

/** Chooses a ship for one mission, and says why. */
export function route(passenger: Passenger, berths: readonly Berth[], policy: Policy, now: number): Route {
  const screening = screen(passenger, berths, policy);
  const { matching, able } = screening;

  const undecided = matching.filter(({ undecidedUntil = 0 }) => undecidedUntil > now);
  if (undecided.length > 0) return waitForProbes(undecided, undecided[0]?.undecidedUntil);
  const unheard = matching.filter(({ checking, problem, auth }) => checking && (problem || !auth));
  if (able.length === 0) return unheard.length > 0 ? waitForProbes(unheard) : refuse(passenger, screening);

  const offers = able.map((berth) => offerOf(berth, passenger.mission.model, policy, now));
  const own = offers.find(({ berth }) => berth.ship.id === passenger.last?.ship);
  const eligible = own && staysWith(own, passenger, now) ? [own] : offers;
  const choice = choose(startable(eligible, passenger), policy, now);
  if (!choice) return waitForShips(eligible, passenger, now);

  const { berth, model } = choice.offer;
  // One of the others may yet turn out to be a subscription.
  if (isMetered(berth) && !policy.use_metered && unheard.some((other) => other !== berth))
    return waitForProbes(unheard);

  const why = overriding(choice.offer, own, passenger) ?? choice.why;
  return {
    kind: 'place',
    reason: `On ${berth.ship.id}${model ? ` with ${model}` : ''}: ${why}`,
    ship: berth.ship,
    level: levelOn(berth.ship, passenger),
    model,
    metered: policy.use_metered || isMetered(berth),
  };
}

/** A conversation is worth a wait for a slot, but a mission that a limit threw out takes the first that is free. */
function staysWith({ gate, berth }: Offer, { displaced, placement }: Passenger, now: number): boolean {
  if (gate) return !placement?.anyway && !gate.isGuess && gate.until - now <= WORTH_WAITING_MS;
  return berth.hasFreeSlot || !displaced;
}

/** "Run anyway" turns to an account that is out only when no other is free. */
function startable(offers: readonly Offer[], { placement }: Passenger): Offer[] {
  const free = offers.filter(({ berth }) => berth.hasFreeSlot);
  const withQuota = free.filter(({ gate }) => !gate);
  return withQuota.length === 0 && placement?.anyway ? free : withQuota;
}

/** What decided, where that was more than the strategy. */
function overriding(chosen: Offer, own: Offer | undefined, { placement }: Passenger): string | undefined {
  if (placement?.ship) return 'you chose it';
  if (chosen.gate) return 'you said to run it anyway';
  if (chosen === own) return 'it holds the conversation';
  return own && `${own.berth.ship.id} ${own.gate?.cause ?? 'has no free slot'}`;
}

function waitForProbes(berths: readonly Berth[], until?: number): Route {
  return { kind: 'wait', reason: `Checking ${names(berths)}`, until };
}

function waitForShips(offers: readonly Offer[], { placement }: Passenger, now: number): Route {
  const busy = offers.filter(({ gate }) => !gate || placement?.anyway).map(({ berth }) => berth);
  const [soonest] = offers
    .flatMap(({ gate, berth }) => (gate ? { ...gate, ship: berth.ship } : []))
    .sort((a, b) => a.until - b.until);
  if (busy.length > 0 || !soonest)
    return { kind: 'wait', reason: `Waits for a free slot on ${names(busy)}`, until: soonest?.until };
  const reason = `Waits for quota: ${soonest.ship.id} ${describeGate(soonest, now)}`;
  return { kind: 'wait', reason, until: soonest.until, forQuota: true };
}

function refuse({ mission, placement }: Passenger, { matching, misfit }: Screening): Route {
  const wanted = placement?.ship ?? mission.agent;
  const nobody = wanted ? `No enabled ship is or runs ${wanted}.` : 'No ship is enabled.';
  const reasons = matching.map((berth) => berth.problem ?? `Ship ${berth.ship.id} ${misfit(berth)}.`);
  return { kind: 'refuse', reason: [...new Set(reasons)].join(' ') || nobody };
}

function names(berths: readonly Berth[]): string {
  const ids = berths.map(({ ship }) => ship.id);
  return listSome(ids, 3);
}
