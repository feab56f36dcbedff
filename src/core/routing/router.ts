import { describeGate } from '../accounts/headroom.ts';
import type { PermissionLevel } from '../adapter/contract.ts';
import type { Ship } from '../config/types.ts';
import { awaitedAnswer, lastHope } from './answers.ts';
import { isMetered, levelOn, names, screen, type Screening } from './fit.ts';
import type { Candidate, RouteRequest, Policy, Wait } from './request.ts';
import { choose, offerOf, type Offer } from './strategy.ts';

export type Route =
  | Place
  | Wait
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
export function route(
  request: RouteRequest,
  candidates: readonly Candidate[],
  policy: Policy,
  now: number,
): Route {
  const screening = screen(request, candidates, policy);
  const { named, able } = screening;
  if (able.length === 0) return lastHope(named) ?? refuse(request, screening);

  const offers = able.map((candidate) => offerOf(candidate, request.mission.model, policy, now));
  const own = offers.find(({ candidate }) => candidate.ship.id === request.last?.ship);
  const eligible = own && staysWith(own, request, now) ? [own] : offers;
  const choice = choose(startable(eligible, request), policy, now);
  if (!choice) return waitForShips(eligible, request, now);

  const { candidate, model } = choice.offer;
  const wait = awaitedAnswer(request, named, candidate, policy, now);
  if (wait) return wait;

  const why = overriding(choice.offer, own, request) ?? choice.why;
  return {
    kind: 'place',
    reason: `On ${candidate.ship.id}${model ? ` with ${model}` : ''}: ${why}`,
    ship: candidate.ship,
    level: levelOn(candidate.ship, request),
    model,
    metered: policy.use_metered || isMetered(candidate),
  };
}

/** A conversation is worth a wait for a slot, but a mission that a limit threw out takes the first that is free. */
function staysWith({ gate, candidate }: Offer, { displaced, placement }: RouteRequest, now: number): boolean {
  if (gate) return !placement?.anyway && !gate.isGuess && gate.until - now <= WORTH_WAITING_MS;
  return candidate.hasFreeSlot || !displaced;
}

/** "Run anyway" turns to an account that is out only when no other is free. */
function startable(offers: readonly Offer[], { placement }: RouteRequest): Offer[] {
  const free = offers.filter(({ candidate }) => candidate.hasFreeSlot);
  const withQuota = free.filter(({ gate }) => !gate);
  return withQuota.length === 0 && placement?.anyway ? free : withQuota;
}

/** What decided, where that was more than the strategy. */
function overriding(chosen: Offer, own: Offer | undefined, { placement }: RouteRequest): string | undefined {
  if (placement?.ship) return 'you chose it';
  if (chosen.gate) return 'you said to run it anyway';
  if (chosen === own) return 'it holds the conversation';
  return own && `${own.candidate.ship.id} ${own.gate?.cause ?? 'has no free slot'}`;
}

function waitForShips(offers: readonly Offer[], { placement }: RouteRequest, now: number): Route {
  const busy = offers.filter(({ gate }) => !gate || placement?.anyway).map(({ candidate }) => candidate);
  const [soonest] = offers
    .flatMap(({ gate, candidate }) => (gate ? { ...gate, ship: candidate.ship } : []))
    .sort((a, b) => a.until - b.until);
  if (busy.length > 0 || !soonest)
    return { kind: 'wait', reason: `Waits for a free slot on ${names(busy)}`, until: soonest?.until };
  const reason = `Waits for quota: ${soonest.ship.id} ${describeGate(soonest, now)}`;
  return { kind: 'wait', reason, until: soonest.until, forQuota: true };
}

function refuse({ mission, placement }: RouteRequest, { matching, misfit }: Screening): Route {
  const wanted = placement?.ship ?? mission.agent;
  const nobody = wanted ? `No enabled ship is or runs ${wanted}.` : 'No ship is enabled.';
  const reasons = matching.map(
    (candidate) => candidate.problem ?? `Ship ${candidate.ship.id} ${misfit(candidate)}.`,
  );
  return { kind: 'refuse', reason: [...new Set(reasons)].join(' ') || nobody };
}
