import { join } from 'node:path';
import type { QuotaSnapshot } from '../adapter/contract.ts';
import type { ShipReport } from '../adapter/probe.ts';
import { readJson, shortHash, writeJson } from '../files.ts';

/** What is remembered about logins under FLEET_HOME, for all windows and repositories. */
export interface Entries {
  /** By account: the last quota that was seen. */
  reading: Reading;
  /** By account: the last limit that a run hit. */
  limit: LimitHit;
  /** By account: when its vendor was last asked, and how often in a row it had no answer. */
  asked: { at: number; misses: number };
  /** By ship: what its agent last said of itself. */
  report: ShipReport & { at: number; subscriptionAt?: number };
}

export interface Reading {
  at: number;
  quota: QuotaSnapshot;
  /** Earlier readings, oldest first: the time, and the percentage of each window by its label. */
  history: [at: number, used: Record<string, number>][];
}

export interface LimitHit {
  at: number;
  until: number;
  /** How many times in a row the vendor has named no reset, so that `until` is a guess. */
  guesses: number;
  /** Set when it binds only the models whose id contains this text. */
  model?: string;
}

const MINUTE = 60_000;
const HISTORY_LENGTH = 96;
const HISTORY_STEP_MS = 3 * MINUTE;
const FIRST_GUESS_MS = 15 * MINUTE;
const LONGEST_GUESS_MS = 240 * MINUTE;

export function ledgerFolder(home: string): string {
  return join(home, 'ledger');
}

/** Each kind has its own file, so that two writers never undo each other's news. */
export function entryName(kind: keyof Entries, key: string): string {
  return `${shortHash(key)}.${kind}.json`;
}

export function readEntry<Kind extends keyof Entries>(
  home: string,
  kind: Kind,
  key: string,
): Entries[Kind] | undefined {
  return readJson(join(ledgerFolder(home), entryName(kind, key)));
}

export function writeEntry<Kind extends keyof Entries>(
  home: string,
  kind: Kind,
  key: string,
  entry: Entries[Kind],
): void {
  writeJson(join(ledgerFolder(home), entryName(kind, key)), entry);
}

export function noteQuota(home: string, account: string, quota: QuotaSnapshot): void {
  writeEntry(home, 'reading', account, nextReading(readEntry(home, 'reading', account), quota, Date.now()));
}

export function noteLimit(home: string, account: string, resetAt: string | undefined, model?: string): void {
  const reading = readEntry(home, 'reading', account);
  const hit = nextLimit(readEntry(home, 'limit', account), resetAt, Date.now());
  // With room left in the account, it was one model's own window that the run hit.
  const own = reading?.quota.allowed
    ? reading.quota.windows.find((it) => it.model && it.usedPercent >= 100)
    : undefined;
  const isOneModel = own?.model && model?.toLowerCase().includes(own.model);
  writeEntry(home, 'limit', account, isOneModel ? { ...hit, model: own.model } : hit);
}

export function nextReading(last: Reading | undefined, quota: QuotaSnapshot, at: number): Reading {
  const fresh = (quota.windows ?? []).filter(({ usedPercent }) => Number.isFinite(usedPercent));
  // A run's events tell only of the windows that bind its own model.
  const others = last?.quota.windows.filter(
    ({ model, label, resetAt = '' }) =>
      model && Date.parse(resetAt) > at && !fresh.some((it) => it.label === label),
  );
  const windows = [...fresh, ...(others ?? [])].map((it) => ({
    ...it,
    usedPercent: Math.min(100, Math.max(0, it.usedPercent)),
  }));

  const history = last?.history ?? [];
  const isTooSoon = history.length > 1 && at - (history.at(-2)?.[0] ?? 0) < HISTORY_STEP_MS;
  const kept = (isTooSoon ? history.slice(0, -1) : history).slice(1 - HISTORY_LENGTH);
  const used = Object.fromEntries(windows.map(({ label, usedPercent }) => [label, usedPercent]));
  return { at, quota: { ...quota, windows }, history: [...kept, [at, used]] };
}

/** Without a reset that lies ahead, the account is tried again after a wait that doubles. */
export function nextLimit(last: LimitHit | undefined, resetAt: string | undefined, at: number): LimitHit {
  const reset = Date.parse(resetAt ?? '');
  if (reset > at) return { at, until: reset, guesses: 0 };
  if (last && last.until > at) return last;
  const guesses = last && at - last.until < FIRST_GUESS_MS ? last.guesses : 0;
  // A reset that has only just passed is more likely a clock that is a little off.
  const first = Number.isNaN(reset) ? FIRST_GUESS_MS : MINUTE / 2;
  return { at, until: at + Math.min(first * 2 ** guesses, LONGEST_GUESS_MS), guesses: guesses + 1 };
}
