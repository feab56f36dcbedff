import { headroomOf, type Headroom } from '../accounts/headroom.ts';
import { DEFAULT_MODEL } from '../accounts/ledger.ts';
import type { ModelInfo } from '../adapter/contract.ts';
import type { Ship } from '../config/types.ts';
import { formatClock } from '../format.ts';
import { isNamed } from './fit.ts';
import type { Candidate, Policy } from './request.ts';

/** What a ship would do with the mission. */
export interface Offer extends Headroom {
  candidate: Candidate;
  /** Absent for the agent's own default. */
  model?: string;
  latency?: ModelInfo['latencyClass'];
}

interface Strategy {
  /** Lower is better. */
  cost: (offer: Offer) => number;
  explain: (offer: Offer, now: number) => string | undefined;
}

const UNCONFIRMED = Number.MAX_VALUE;

const STRATEGIES: Record<Policy['strategy'], Strategy> = {
  'prefer-order': { cost: () => 0, explain: () => undefined },
  'most-quota': {
    cost: ({ percent }) => (percent === undefined ? UNCONFIRMED : -percent),
    explain: ({ percent }) =>
      percent === undefined ? undefined : `it has the most quota left (${Math.round(percent)}%)`,
  },
  'lowest-latency': {
    cost: ({ latency }) => (latency === 'fast' ? 0 : 1),
    explain: ({ latency }) => (latency === 'fast' ? 'it has a fast model' : undefined),
  },
  'soonest-reset': {
    cost: ({ percent, expiresAt }) => expiresAt ?? (percent === undefined ? UNCONFIRMED : UNCONFIRMED / 2),
    explain: ({ expiresAt }, now) =>
      expiresAt ? `its quota expires first (${formatClock(expiresAt, now)})` : undefined,
  },
};

export function weighsQuota({ strategy }: Policy): boolean {
  return strategy === 'most-quota' || strategy === 'soonest-reset';
}

/** Whether the user has asked for a choice that only a fresh reading can make. */
export function needsReading(ship: Ship, policy: Policy): boolean {
  return weighsQuota(policy) || (ship.quota_ceiling ?? policy.quota_ceiling) < 100;
}

export function wantedLatency({ latency, strategy }: Policy): Policy['latency'] {
  return latency ?? (strategy === 'lowest-latency' ? 'fast' : undefined);
}

/** Picks the ship's model: the one that is named, or else one of the wanted latency that has quota. */
export function offerOf(
  candidate: Candidate,
  requested: string | undefined,
  policy: Policy,
  now: number,
): Offer {
  const { ship, models = [] } = candidate;
  const withModel = (model?: string): Offer => {
    const info = models.find((it) => (model ? it.id === model : it.default));
    // A window may go by any of the model's names: "default" says nothing of what it stands for.
    const names = [model ?? DEFAULT_MODEL, info?.id, info?.label].join(' ');
    const headroom = headroomOf(candidate, ship.quota_ceiling ?? policy.quota_ceiling, names, now);
    return { ...headroom, candidate, model, latency: info?.latencyClass };
  };
  const named = requested ?? ship.model;
  const usual = withModel(named);
  const wanted = wantedLatency(policy);
  if (named || !wanted) return usual;

  const suiting = models
    .filter(({ latencyClass }) => latencyClass === wanted)
    .sort((a, b) => Number(b.default ?? false) - Number(a.default ?? false));
  return suiting.map(({ id }) => withModel(id)).find(({ gate }) => !gate) ?? usual;
}

/** The best of the offers that could start now, and why. */
export function choose(
  offers: readonly Offer[],
  policy: Policy,
  now: number,
): { offer: Offer; why: string } | undefined {
  const suiting = offers.filter(({ latency }) => policy.latency && latency === policy.latency);
  const { cost, explain } = STRATEGIES[policy.strategy];
  const rank = ({ candidate }: Offer): number => rankOf(candidate, policy);
  const [first, ...others] = suiting.length > 0 ? suiting : offers;
  if (!first) return undefined;
  const offer = others.reduce(
    (best, next) => ((cost(next) - cost(best) || rank(next) - rank(best)) < 0 ? next : best),
    first,
  );

  if (offers.length === 1) return { offer, why: 'it is the only ship that can start it now' };
  if (others.length === 0) return { offer, why: `it is the only free ship with a ${policy.latency} model` };
  return { offer, why: explain(offer, now) ?? 'it comes first in the order of preference' };
}

/** A ship's place in `prefer`. Those that it does not name share the last. */
export function rankOf({ ship }: Candidate, { prefer }: Policy): number {
  const index = prefer.findIndex((name) => isNamed(ship, name));
  return index < 0 ? prefer.length : index;
}
