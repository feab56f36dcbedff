import { join } from 'node:path';
import type { ModelInfo, QuotaSnapshot } from '../adapter/contract.ts';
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
  /** By ship: what its agent last said of itself, and when it was found to be a subscription no more. */
  report: ShipReport & { models?: ModelInfo[]; at: number; lapsedAt?: number };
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
  /** Whether the account's quota showed it too. */
  onTheMeter?: boolean;
}

/** Stands for the model of a run that names none. */
export const DEFAULT_MODEL = 'default';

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
  const hit = nextLimit(readEntry(home, 'limit', account), resetAt, Date.now());
  writeEntry(home, 'limit', account, { ...hit, ...scopeOf(readEntry(home, 'reading', account), model) });
}

/** Whether a window or a limit applies to a model. */
export function binds(rule: { model?: string }, model = ''): boolean {
  return model.toLowerCase().includes(rule.model?.toLowerCase() ?? '');
}

/** With room left in the account and a model's own window spent, a limit binds only the run's model. */
function scopeOf(reading: Reading | undefined, model?: string): Pick<LimitHit, 'model' | 'onTheMeter'> {
  const { allowed = true, windows = [] } = reading?.quota ?? {};
  const isOneModel =
    allowed && windows.some((it) => it.model && it.usedPercent >= 100 && (!model || binds(it, model)));
  return { model: isOneModel ? (model ?? DEFAULT_MODEL) : undefined, onTheMeter: !allowed };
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
