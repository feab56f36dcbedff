import { describeGate } from '../accounts/headroom.ts';
import type { MissionRecord } from '../state/records.ts';
import { screen } from './fit.ts';
import type { Candidate, RouteRequest } from './request.ts';
import { route } from './router.ts';
import { requestOf, schedule, type Situation } from './scheduler.ts';
import { offerOf, type Offer } from './strategy.ts';

export interface Explanation {
  id: string;
  /** Where it would start now or, if it has to wait its turn, where it would go as the quota stands. */
  ship?: string;
  model?: string;
  reason: string;
  /** How each ship stands for it. A verdict continues a sentence about the ship. */
  ships: { id: string; verdict: string }[];
}

/** Says where each of the `queued` missions would go, and why. It changes nothing. */
export function explain(situation: Situation, queued: readonly MissionRecord[]): Explanation[] {
  const missions = new Map([
    ...situation.missions,
    ...queued.map((record) => [record.mission.id, record] as const),
  ]);
  const decisions = schedule({ ...situation, missions });
  const idle = situation.ships.map((standing) => ({ ...standing, hasFreeSlot: true }));

  return queued.map((record) => {
    const { id } = record.mission;
    const request = requestOf(record);
    const inItsTurn = route(request, idle, situation.policy, situation.now);
    const atOnce = decisions.get(id) ?? inItsTurn;
    const place = [atOnce, inItsTurn].find((decision) => decision.kind === 'place');
    const isSettled = atOnce.kind === 'place' || atOnce.reason === inItsTurn.reason;
    return {
      id,
      ship: place?.ship.id,
      model: place?.model,
      reason: isSettled ? atOnce.reason : `${atOnce.reason}. Then: ${inItsTurn.reason}`,
      ships: verdicts(request, idle, situation),
    };
  });
}

function verdicts(
  request: RouteRequest,
  candidates: Candidate[],
  { policy, now }: Situation,
): Explanation['ships'] {
  const { misfit } = screen(request, candidates, policy);
  return candidates.map((candidate) => ({
    id: candidate.ship.id,
    verdict: misfit(candidate) ?? describeOffer(offerOf(candidate, request.mission.model, policy, now), now),
  }));
}

function describeOffer({ gate, percent }: Offer, now: number): string {
  if (gate) return describeGate(gate, now);
  return percent === undefined
    ? 'can take it, and its quota is unknown'
    : `can take it, with ${Math.round(percent)}% of its quota left`;
}
