import type { QuotaSnapshot, QuotaWindow } from '../../core/adapter/contract.ts';
import { isoFromEpoch, quotaOf } from '../../core/adapter/usage.ts';
import { vendor } from './cli.ts';
import type { RateLimitInfo, UsageReport } from './protocol.ts';

export function quotaFromEvent(info: RateLimitInfo): QuotaSnapshot | null {
  const { status, rateLimitType = '', resetsAt, isUsingOverage, unifiedWindows = {} } = info;
  const windows = Object.entries(unifiedWindows).flatMap(([key, window]) =>
    windowsFor(key, Math.round(window.utilization * 1000) / 10, isoFromEpoch(window.resetsAt)),
  );
  // Paid overage counts as a limit. A rejection with no reset time is only a passing throttle.
  if (!isUsingOverage && !(status === 'rejected' && resetsAt)) return quotaOf(vendor, windows);
  const resetAt = isoFromEpoch(resetsAt);
  const [spent = { label: 'Usage', usedPercent: 100, resetAt }] = windowsFor(rateLimitType, 100, resetAt);
  const quota = quotaOf(vendor, [spent, ...windows.filter(({ label }) => label !== spent.label)]);
  // Also when the window is one model's: this run is being billed, and has to stop.
  return quota && isUsingOverage ? { ...quota, allowed: false } : quota;
}

export function quotaFromReport({ rate_limits }: UsageReport): QuotaSnapshot | null {
  return quotaOf(
    vendor,
    Object.entries(rate_limits ?? {}).flatMap(([key, window]) =>
      typeof window?.utilization === 'number'
        ? windowsFor(key, window.utilization, window.resets_at ?? undefined)
        : [],
    ),
  );
}

/** Other keys, such as the budget for overage, do not limit the plan. */
function windowsFor(key: string, usedPercent: number, resetAt?: string): QuotaWindow[] {
  const [, span, model] = /^(five_hour|seven_day)(?:_([a-z]+))?$/.exec(key) ?? [];
  if (!span) return [];
  const label = span === 'five_hour' ? '5-hour' : 'Weekly';
  return [
    model ? { label: `${label} (${model})`, usedPercent, resetAt, model } : { label, usedPercent, resetAt },
  ];
}
