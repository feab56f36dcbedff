import type { MissionRecord } from '../state/records.ts';
import { route } from './router.ts';
import { passengerOf, schedule, type Situation } from './scheduler.ts';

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
    const verdicts = new Map<string, string>();
    const inItsTurn = route(passengerOf(record), idle, situation.policy, situation.now, verdicts);
    const now = decisions.get(id) ?? inItsTurn;
    const place = now.kind === 'place' ? now : inItsTurn.kind === 'place' ? inItsTurn : undefined;
    const isSettled = now.kind === 'place' || now.reason === inItsTurn.reason;
    return {
      id,
      ship: place?.ship.id,
      model: place?.model,
      reason: isSettled ? now.reason : `${now.reason}. Then: ${inItsTurn.reason}`,
      ships: idle.map(({ ship }) => ({
        id: ship.id,
        verdict: verdicts.get(ship.id) ?? 'was not considered',
      })),
    };
  });
}
