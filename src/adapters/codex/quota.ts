import type { QuotaSnapshot, QuotaWindow } from '../../core/adapter/contract.ts';
import { isoFromEpoch, quotaOf } from '../../core/adapter/usage.ts';
import { vendor } from './cli.ts';
import type { RateLimits } from './protocol.ts';

const MINUTES_PER_DAY = 24 * 60;

export function quotaFromLimits(limits: Iterable<RateLimits>): QuotaSnapshot | null {
  return quotaOf(vendor, [...limits].flatMap(windowsOf));
}

/** An update leaves out what it has no news of. */
export function mergeLimits(known: Map<string, RateLimits>, update: RateLimits): void {
  const id = update.limitId ?? vendor;
  const { primary = null, secondary = null } = known.get(id) ?? {};
  known.set(id, { ...update, primary: update.primary ?? primary, secondary: update.secondary ?? secondary });
}

function windowsOf({ limitId, limitName, normalModelSlug, primary, secondary }: RateLimits): QuotaWindow[] {
  // Besides the plan's own limit, a model can have one to itself.
  const model =
    limitId && limitId !== vendor ? (normalModelSlug ?? limitName ?? limitId).toLowerCase() : undefined;
  return [primary, secondary]
    .filter((window) => window !== null)
    .map(({ usedPercent, windowDurationMins, resetsAt }) => ({
      label: labelOf(windowDurationMins) + (model ? ` (${model})` : ''),
      usedPercent,
      resetAt: isoFromEpoch(resetsAt),
      ...(model && { model }),
    }));
}

function labelOf(minutes: number | null): string {
  if (!minutes) return 'Usage';
  if (minutes === 7 * MINUTES_PER_DAY) return 'Weekly';
  return minutes < MINUTES_PER_DAY
    ? `${Math.ceil(minutes / 60)}-hour`
    : `${Math.round(minutes / MINUTES_PER_DAY)}-day`;
}
