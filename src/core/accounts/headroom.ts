import type { QuotaWindow } from '../adapter/contract.ts';
import { formatClock } from '../format.ts';
import { binds, type LimitHit, type Reading } from './ledger.ts';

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

/** A reading that follows a limit this closely may have been on its way before it. */
const OVERTAKEN_MS = 60_000;

/** How much an account can still do for a model. Without one, only what binds all models counts. */
export function headroomOf(
  facts: QuotaFacts,
  ceiling: number,
  model: string | undefined,
  now: number,
): Headroom {
  const { reading } = facts;
  const windows = reading?.quota.windows.filter((window) => binds(window, model)) ?? [];
  const [gate] = [...limitGates(facts, model), ...(reading ? readingGates(reading, windows, ceiling) : [])]
    .filter(({ until }) => until > now)
    .sort((a, b) => b.until - a.until);
  // A window that had already reset when it was read tells nothing.
  if (!reading || windows.every((window) => hasReset(window, reading.at))) return { gate };

  const current = windows.filter((window) => !hasReset(window, now));
  const resets = current.flatMap((window) => resetOf(window) ?? []);
  return {
    gate,
    percent: Math.max(0, ceiling - Math.max(0, ...current.map(({ usedPercent }) => usedPercent))),
    expiresAt: resets.length > 0 ? Math.min(...resets) : undefined,
  };
}

export function describeGate({ cause, until, isGuess }: Gate, now: number): string {
  const outlook = isGuess ? 'no reset time is known, so Fleet tries again' : 'it resets';
  return `${cause}; ${outlook} at ${formatClock(until, now)}`;
}

export function resetOf(window?: QuotaWindow): number | undefined {
  return Date.parse(window?.resetAt ?? '') || undefined;
}

export function hasReset(window: QuotaWindow, now: number): boolean {
  return (resetOf(window) ?? Infinity) <= now;
}

/** A limit that the meter showed ends early when the meter drops, as after a change of plan or login. */
function limitGates({ limit, reading }: QuotaFacts, model: string | undefined): Gate[] {
  if (!limit || !binds(limit, model)) return [];
  const isLifted = limit.onTheMeter && reading?.quota.allowed && reading.at > limit.at + OVERTAKEN_MS;
  return isLifted ? [] : [{ until: limit.until, isGuess: limit.guesses > 0, cause: 'has hit its limit' }];
}

function readingGates({ at, quota }: Reading, windows: QuotaWindow[], ceiling: number): Gate[] {
  const gateOf = (window: QuotaWindow | undefined, cause: string): Gate => {
    const reset = resetOf(window);
    return { until: reset ?? at + UNDATED_MS, isGuess: reset === undefined, cause };
  };
  const gates = windows
    .filter(({ usedPercent }) => usedPercent >= ceiling)
    .map((window) => {
      const use = `has used ${Math.round(window.usedPercent)}% of its ${window.label} quota`;
      return gateOf(window, window.usedPercent < 100 ? `${use}, and its ceiling is ${ceiling}%` : use);
    });
  const [fullest] = windows.toSorted((a, b) => b.usedPercent - a.usedPercent);
  const isExplained = quota.allowed || (fullest?.usedPercent ?? 0) >= 100;
  return isExplained ? gates : [...gates, gateOf(fullest, 'is refused by its vendor')];
}
