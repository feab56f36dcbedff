import type { QuotaWindow } from '../adapter/contract.ts';
import type { LimitHit, Reading } from './ledger.ts';

/** What is known of one account's quota. */
export interface QuotaFacts {
  reading?: Reading;
  limit?: LimitHit;
}

/** Keeps an account out of use for a while. */
export interface Gate {
  until: number;
  /** Whether `until` is only when Fleet looks again, since the vendor named no reset. */
  isGuess: boolean;
  /** Continues a sentence about the ship. */
  cause: string;
}

export interface Headroom {
  gate?: Gate;
  /** What is left below the ceiling in the tightest window. Absent when unconfirmed. */
  percent?: number;
  /** When the first of that quota expires. */
  expiresAt?: number;
}

/** How long a reading holds where it names no reset. */
const UNDATED_MS = 15 * 60_000;

/** How much an account can still do for one model. */
export function headroomOf(
  { reading, limit }: QuotaFacts,
  ceiling: number,
  model: string | undefined,
  now: number,
): Headroom {
  const binds = (it: { model?: string }): boolean =>
    !it.model || Boolean(model?.toLowerCase().includes(it.model.toLowerCase()));
  const gates: Gate[] = [];
  if (limit && binds(limit))
    gates.push({ until: limit.until, isGuess: limit.guesses > 0, cause: 'has hit its limit' });
  if (!reading) return { gate: longest(gates, now) };

  const windows = reading.quota.windows.filter(binds);
  const gateOf = (window: QuotaWindow | undefined, cause: string): Gate => {
    const reset = resetOf(window);
    return { until: reset ?? reading.at + UNDATED_MS, isGuess: reset === undefined, cause };
  };
  for (const window of windows.filter(({ usedPercent }) => usedPercent >= ceiling)) {
    const overCeiling = window.usedPercent < 100 ? `, and its ceiling is ${ceiling}%` : '';
    gates.push(
      gateOf(
        window,
        `has used ${Math.round(window.usedPercent)}% of its ${window.label} quota${overCeiling}`,
      ),
    );
  }
  if (!reading.quota.allowed && !windows.some(({ usedPercent }) => usedPercent >= 100)) {
    gates.push(
      gateOf(windows.toSorted((a, b) => b.usedPercent - a.usedPercent)[0], 'is refused by its vendor'),
    );
  }

  const current = windows.filter((window) => !hasReset(window, now));
  const resets = current.flatMap((window) => resetOf(window) ?? []);
  return {
    gate: longest(gates, now),
    percent: Math.max(0, Math.min(ceiling, ...current.map(({ usedPercent }) => ceiling - usedPercent))),
    expiresAt: resets.length > 0 ? Math.min(...resets) : undefined,
  };
}

export function resetOf(window?: QuotaWindow): number | undefined {
  return Date.parse(window?.resetAt ?? '') || undefined;
}

export function hasReset(window: QuotaWindow, now: number): boolean {
  return (resetOf(window) ?? Infinity) <= now;
}

function longest(gates: Gate[], now: number): Gate | undefined {
  return gates.filter(({ until }) => until > now).sort((a, b) => b.until - a.until)[0];
}
