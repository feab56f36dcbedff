import type { Gate } from '../accounts/headroom.ts';
import type { PermissionLevel } from '../adapter/contract.ts';
import type { Ship } from '../config/types.ts';
import { formatClock, listSome } from '../format.ts';
import { byBilling, byPermissions, byRequest, isMetered, levelOn, type Misfit } from './fit.ts';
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
  /** Whether the run may cost money beyond a subscription. */
  metered: boolean;
}

/** A mission keeps its conversation, rather than moves, for a reset that is this near. */
const WORTH_WAITING_MS = 10 * 60_000;

/**
 * Chooses a ship for one mission, and says why. `verdicts`, if given, is filled with what kept
 * each other ship from being chosen.
 */
export function route(
  passenger: Passenger,
  berths: readonly Berth[],
  policy: Policy,
  now: number,
  verdicts?: Map<string, string>,
): Route {
  const sift = (some: readonly Berth[], misfit: Misfit): Berth[] =>
    some.filter((berth) => {
      const verdict = misfit(berth);
      if (verdict) verdicts?.set(berth.ship.id, verdict);
      return !verdict;
    });

  const matching = sift(berths, byRequest(passenger, berths));
  const undecided = matching.filter(({ undecidedUntil = 0 }) => undecidedUntil > now);
  if (undecided.length > 0)
    return checking(undecided, Math.min(...undecided.map((it) => it.undecidedUntil ?? now)));

  const permissions = byPermissions(passenger, matching);
  const billing = byBilling(passenger, matching, policy);
  const misfit: Misfit = (berth) =>
    permissions(berth) ?? (berth.problem ? `cannot work: ${berth.problem}` : billing(berth));
  const able = sift(staysPut(passenger, matching, policy) ?? matching, misfit);
  const unheard = matching.filter((berth) => berth.checking && (berth.problem || !berth.auth));
  if (able.length === 0)
    return unheard.length > 0
      ? checking(unheard)
      : refuse(passenger, staysPut(passenger, matching, policy) ?? matching, misfit);

  const offers = able.map((berth) => offerOf(berth, passenger, policy, now));
  const isOpen = ({ gate }: Offer): boolean => !gate || passenger.placement?.anyway === true;
  const own = offers.find(({ berth }) => berth.ship.id === passenger.last?.ship);
  const keepsOwn =
    own && (isOpen(own) || (own.gate?.isGuess === false && own.gate.until - now <= WORTH_WAITING_MS));
  const eligible = keepsOwn ? [own] : offers;
  const free = eligible.filter((offer) => isOpen(offer) && offer.berth.hasFreeSlot);
  const withQuota = free.filter(({ gate }) => !gate);
  const choice = choose(withQuota.length > 0 ? withQuota : free, policy, now);
  for (const offer of verdicts ? offers : []) verdicts?.set(offer.berth.ship.id, describeOffer(offer, now));
  if (!choice) return waitFor(eligible, isOpen, now);

  const { berth, model } = choice.offer;
  // One of the others may yet turn out to be a subscription.
  const isBlindGuess = isMetered(berth) && !policy.use_metered && matching.length > 1 && unheard.length > 0;
  if (isBlindGuess) return checking(unheard);

  const why = passenger.placement?.ship
    ? 'you chose it'
    : keepsOwn
      ? 'it holds the conversation'
      : own?.gate
        ? `${own.berth.ship.id} ${own.gate.cause}`
        : choice.why;
  const reason = `On ${berth.ship.id}${model ? ` with ${model}` : ''}: ${why}`;
  const metered = policy.use_metered || isMetered(berth);
  return { kind: 'place', ship: berth.ship, level: levelOn(berth.ship, passenger), model, metered, reason };
}

/** Unless `on_limit` is `move`, a mission that has begun stays on its ship. */
function staysPut({ last }: Passenger, matching: readonly Berth[], policy: Policy): Berth[] | undefined {
  const own = matching.find(({ ship }) => ship.id === last?.ship);
  return own && policy.on_limit !== 'move' ? [own] : undefined;
}

function checking(berths: readonly Berth[], until?: number): Route {
  return { kind: 'wait', reason: `Checking ${names(berths)}`, until };
}

function refuse({ mission, placement }: Passenger, berths: readonly Berth[], misfit: Misfit): Route {
  const wanted = placement?.ship ?? mission.agent;
  if (berths.length === 0)
    return {
      kind: 'refuse',
      reason: wanted ? `No enabled ship is or runs ${wanted}.` : 'No ship is enabled.',
    };
  const reasons = berths.map((berth) => berth.problem ?? `Ship ${berth.ship.id} ${misfit(berth)}.`);
  return { kind: 'refuse', reason: [...new Set(reasons)].join(' ') };
}

function waitFor(offers: readonly Offer[], isOpen: (offer: Offer) => boolean, now: number): Route {
  const busy = offers.filter(isOpen).map(({ berth }) => berth);
  const gated = offers.flatMap((offer) =>
    offer.gate && !isOpen(offer) ? { ...offer.gate, ship: offer.berth.ship } : [],
  );
  const soonest = gated.reduce<(typeof gated)[number] | undefined>(
    (best, next) => (best && best.until <= next.until ? best : next),
    undefined,
  );
  if (busy.length > 0 || !soonest)
    return { kind: 'wait', reason: `Waits for a free slot on ${names(busy)}`, until: soonest?.until };
  return {
    kind: 'wait',
    reason: `Waits for quota: ${soonest.ship.id} ${describeGate(soonest, now)}`,
    until: soonest.until,
    forQuota: true,
  };
}

export function describeGate({ cause, until, isGuess }: Gate, now: number): string {
  return `${cause}; ${isGuess ? 'no reset time is known, so Fleet tries again' : 'it resets'} at ${formatClock(until, now)}`;
}

function describeOffer({ gate, percent, berth }: Offer, now: number): string {
  if (gate) return describeGate(gate, now);
  const quota =
    percent === undefined ? 'its quota is unknown' : `it has ${Math.round(percent)}% of its quota left`;
  return `${berth.hasFreeSlot ? 'has a free slot' : 'has no free slot'}, and ${quota}`;
}

function names(berths: readonly Berth[]): string {
  return listSome(
    berths.map(({ ship }) => ship.id),
    3,
  );
}
