import { watch, type FSWatcher } from 'node:fs';
import { accountKey } from '../adapter/account.ts';
import type { Finding, ShipReport } from '../adapter/probe.ts';
import type { Ship } from '../config/types.ts';
import { makePrivateFolder } from '../files.ts';
import type { FleetLocation } from '../location.ts';
import type { QuotaFacts } from './headroom.ts';
import { entryName, ledgerFolder, noteQuota, readEntry, writeEntry, type Entries } from './ledger.ts';
import { runProbe } from './prober.ts';

/** All that is known about one ship's agent and account. */
export interface Standing extends ShipReport, QuotaFacts {
  ship: Ship;
  account: string;
  /** Whether its login is a subscription, or was until lately. */
  hasSubscription: boolean;
  /** Whether its agent is being asked about its sign-in. */
  checking: boolean;
  /** Whether it has been asked that, and has never answered. */
  isSilent?: boolean;
  /** Until when a mission may wait for a probe that could change where it goes. */
  undecidedUntil?: number;
}

interface Probe {
  ended: Promise<void>;
  awaitsReport: boolean;
  awaitsQuota: boolean;
  isDecisive: boolean;
  worthWaitingUntil: number;
}

/** How old each kind of answer may be. */
interface Ages {
  report: number;
  quota: number;
}

const LATELY_MS = 7 * 24 * 60 * 60_000;
/** How long missions wait for a probe. They do not wait for a vendor that had no answer last time. */
const PATIENCE_MS = 3000;
/** A ship that was never heard from counts as metered, and would lose its place in the order. */
const FIRST_PATIENCE_MS = 10_000;
/** Once the report is in, the agent is up, and its quota should follow. */
const QUOTA_LAG_MS = 2000;
/** A vendor that has no answer may be throttling, so the pauses double this many times. */
const MOST_DOUBLINGS = 3;

/** Keeps what the ledger says of the ships at hand, and asks their agents when it is out of date. */
export class Registry {
  /** Of whoever last queued a mission. */
  environment?: NodeJS.ProcessEnv;
  private readonly cache = new Map<string, unknown>();
  private readonly keys = new WeakMap<Ship, { account: string; agent: string }>();
  private readonly probes = new Map<string, Probe>();
  private readonly closing = new AbortController();
  private readonly watcher: FSWatcher;

  constructor(
    private readonly location: FleetLocation,
    private readonly programs: string,
    private readonly onChange: () => void,
    private readonly onFault: (error: unknown) => void,
  ) {
    this.watcher = watch(makePrivateFolder(ledgerFolder(location.home)), (_event, name) => {
      if (name && this.cache.delete(name)) onChange();
    })
      .on('error', onFault)
      .unref();
  }

  standing(ship: Ship): Standing {
    const { account, agent } = this.keysOf(ship);
    const { lapsedAt = -Infinity, ...report }: Partial<Entries['report']> = this.read('report', agent) ?? {};
    const probe = this.probes.get(agent);
    return {
      ...report,
      ship,
      account,
      reading: this.read('reading', account),
      limit: this.read('limit', account),
      hasSubscription: isSubscription(report) || Date.now() - lapsedAt < LATELY_MS,
      isSilent: report.at !== undefined && !report.auth && !report.problem,
      checking: probe?.awaitsReport ?? false,
      undecidedUntil: probe?.isDecisive ? probe.worthWaitingUntil : undefined,
    };
  }

  isUnknown(ship: Ship): boolean {
    return this.read('report', this.keysOf(ship).agent) === undefined;
  }

  /** A run found that the agent is missing or signed out. */
  noteProblem(ship: Ship, problem: string): void {
    const { agent } = this.keysOf(ship);
    this.write('report', agent, { ...this.read('report', agent), at: Date.now(), problem });
  }

  /** Takes in what a run has just written, which the watcher may not have seen yet. */
  reread(): void {
    this.cache.clear();
  }

  /**
   * Asks for what is older than the given ages, and resolves when the answers are in.
   * With `decisive`, missions wait a moment for them, as they always do for a ship's first.
   */
  refresh(ship: Ship, ages: Ages, { decisive = false } = {}): Promise<void> {
    const probe = this.probes.get(this.keysOf(ship).agent) ?? this.startProbe(ship, ages);
    if (probe && decisive) probe.isDecisive = true;
    return probe?.ended ?? Promise.resolve();
  }

  async close(): Promise<void> {
    this.watcher.close();
    this.closing.abort();
    await Promise.all([...this.probes.values()].map(({ ended }) => ended));
  }

  private startProbe(ship: Ship, ages: Ages): Probe | undefined {
    const { account, agent } = this.keysOf(ship);
    const { signal } = this.closing;
    const now = Date.now();
    const last = this.read('report', agent);
    const asked = this.read('asked', account) ?? { at: 0, misses: 0 };
    const report = now - (last?.at ?? 0) >= ages.report;
    const isQuotaDue =
      now - (this.read('reading', account)?.at ?? 0) >= ages.quota &&
      now - asked.at >= ages.quota * 2 ** Math.min(asked.misses, MOST_DOUBLINGS);
    // An agent that was missing or signed out never got as far as its vendor.
    const quota = isQuotaDue || (report && last?.problem !== undefined);
    if (signal.aborted || (!report && !quota)) return undefined;

    // Written first, so that another window does not ask too.
    if (quota) this.write('asked', account, { at: now, misses: asked.misses + 1 });
    const conclude = (): void => {
      // One that crashed or hung tells nothing, so the ship is left for a run to try.
      if (probe.awaitsReport && !signal.aborted) this.note(ship, probe, { report: {} });
      // A vendor that was given no time to answer has not failed to.
      if (probe.awaitsQuota && signal.aborted && Date.now() - now < PATIENCE_MS)
        this.write('asked', account, asked);
      this.probes.delete(agent);
      this.onChange();
    };
    const orders = { ship, location: this.location, report, quota };
    const patience = !last ? FIRST_PATIENCE_MS : report || asked.misses === 0 ? PATIENCE_MS : 0;
    const probe: Probe = {
      awaitsReport: report,
      awaitsQuota: quota,
      isDecisive: !last,
      worthWaitingUntil: now + patience,
      ended: runProbe(
        this.programs,
        orders,
        signal,
        (finding) => this.note(ship, probe, finding),
        this.environment,
      )
        .then(conclude)
        .catch(this.onFault),
    };
    this.probes.set(agent, probe);
    return probe;
  }

  private note(ship: Ship, probe: Probe, { report, quota }: Finding): void {
    const { account, agent } = this.keysOf(ship);
    const at = Date.now();
    try {
      if (report) {
        probe.awaitsReport = false;
        probe.worthWaitingUntil = at + QUOTA_LAG_MS;
        const last = this.read('report', agent);
        const next = { ...last, problem: undefined, ...report, at };
        const hasLapsed = last && isSubscription(last) && !isSubscription(next);
        this.write('report', agent, hasLapsed ? { ...next, lapsedAt: at } : next);
      }
      if (quota !== undefined) probe.awaitsQuota = false;
      if (quota) {
        noteQuota(this.location.home, account, quota);
        this.write('asked', account, { at, misses: 0 });
        this.reread();
      }
    } catch (error) {
      this.onFault(error);
    }
    this.onChange();
  }

  private keysOf(ship: Ship): { account: string; agent: string } {
    const account = this.keys.get(ship)?.account ?? accountKey(ship, this.location);
    // Ships that start the same agent in the same way share one report.
    const keys = this.keys.get(ship) ?? {
      account,
      agent: JSON.stringify([account, ship.command, ship.env, ship.options, ship.permissions]),
    };
    this.keys.set(ship, keys);
    return keys;
  }

  private read<Kind extends keyof Entries>(kind: Kind, key: string): Entries[Kind] | undefined {
    const name = entryName(kind, key);
    if (!this.cache.has(name)) this.cache.set(name, readEntry(this.location.home, kind, key));
    return this.cache.get(name) as Entries[Kind] | undefined;
  }

  private write<Kind extends keyof Entries>(kind: Kind, key: string, entry: Entries[Kind]): void {
    this.cache.set(entryName(kind, key), entry);
    writeEntry(this.location.home, kind, key, entry);
  }
}

function isSubscription({ auth }: ShipReport): boolean {
  return auth?.mode === 'subscription';
}
