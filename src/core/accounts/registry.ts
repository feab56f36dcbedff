import { setMaxListeners } from 'node:events';
import { watch, type FSWatcher } from 'node:fs';
import { accountKey } from '../adapter/account.ts';
import type { ModelInfo } from '../adapter/contract.ts';
import { deferred, type Deferred } from '../adapter/deferred.ts';
import type { Finding, Question, ShipReport } from '../adapter/probe.ts';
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
  models?: ModelInfo[];
  /** Whether its login is a subscription, or was until lately. */
  hasSubscription: boolean;
  /** Whether its agent is being asked about its sign-in. The last answer holds meanwhile. */
  checking: boolean;
  /** Whether its agent is being asked for its models, and has never listed them. */
  listing?: boolean;
  /** Set while Fleet meets the ship for the first time: until when its answers are worth a wait. */
  graceUntil?: number;
  /** Set while its quota is being read: since when, and whether for the first time. */
  readingDue?: { askedAt: number; isFirst: boolean };
}

/** How old each kind of answer may be. */
interface Ages {
  report: number;
  quota: number;
}

const LATELY_MS = 7 * 24 * 60 * 60_000;
/** How long a new ship may lag behind the others before missions go without it. */
const GRACE_MS = 2000;
/** An agent that is cut off sooner than this has not failed to answer. */
const FAIR_HEARING_MS = 3000;
/** A vendor that has no answer may be throttling, so the pauses double this many times. */
const MOST_DOUBLINGS = 3;

/** Keeps what the ledger says of the ships at hand, and asks their agents when it is out of date. */
export class Registry {
  /** Of whoever last queued a mission. */
  environment?: NodeJS.ProcessEnv;
  private readonly cache = new Map<string, unknown>();
  private readonly keys = new WeakMap<Ship, { account: string; agent: string }>();
  /** The questions that await an answer, by `topicOf`. */
  private readonly open = new Map<string, Deferred<void> & Pick<Standing, 'readingDue'>>();
  /** The agents whose first probe is under way. */
  private readonly newcomers = new Set<string>();
  private graceUntil = 0;
  private readonly probes = new Set<Promise<void>>();
  private readonly closing = new AbortController();
  private readonly watcher: FSWatcher;

  constructor(
    private readonly location: FleetLocation,
    private readonly programs: string,
    private readonly onChange: () => void,
    private readonly onFault: (error: unknown) => void,
  ) {
    // Each probe listens to it.
    setMaxListeners(0, this.closing.signal);
    this.watcher = watch(makePrivateFolder(ledgerFolder(location.home)), (_event, name) => {
      if (name && this.cache.delete(name)) onChange();
    })
      .on('error', onFault)
      .unref();
  }

  standing(ship: Ship): Standing {
    const { account, agent } = this.keysOf(ship);
    const { lapsedAt = -Infinity, ...report }: Partial<Entries['report']> = this.read('report', agent) ?? {};
    return {
      ...report,
      ship,
      account,
      reading: this.read('reading', account),
      limit: this.read('limit', account),
      hasSubscription: isSubscription(report) || Date.now() - lapsedAt < LATELY_MS,
      checking: this.open.has(topicOf('report', agent)),
      listing: !report.models && !report.problem && this.open.has(topicOf('models', agent)),
      graceUntil: this.newcomers.has(agent) ? this.graceUntil : undefined,
      readingDue: this.open.get(topicOf('quota', agent))?.readingDue,
    };
  }

  /** A run found that the agent is missing or signed out. */
  noteProblem(ship: Ship, problem: Pick<ShipReport, 'problem' | 'signedOut'>): void {
    this.noteReport(this.keysOf(ship).agent, problem);
  }

  /** Takes in what a run has just written, which the watcher may not have seen yet. */
  reread(): void {
    this.cache.clear();
  }

  /** Asks for what is older than the given ages, unless that is being asked already. */
  refresh(ship: Ship, ages: Ages): void {
    const { agent } = this.keysOf(ship);
    const questions = this.due(ship, ages).filter((question) => !this.open.has(topicOf(question, agent)));
    if (questions.length === 0 || this.closing.signal.aborted) return;
    const probe = this.ask(ship, questions).catch(this.onFault);
    this.probes.add(probe);
    void probe.then(() => this.probes.delete(probe));
  }

  /** Resolves when each of these questions is answered, given up or was not asked. */
  async answers(ship: Ship, questions: readonly Question[]): Promise<void> {
    for (const question of questions)
      await this.open.get(topicOf(question, this.keysOf(ship).agent))?.promise;
  }

  async close(): Promise<void> {
    this.watcher.close();
    this.closing.abort();
    await Promise.all(this.probes);
  }

  private due(ship: Ship, ages: Ages): Question[] {
    const { account, agent } = this.keysOf(ship);
    const now = Date.now();
    const last = this.read('report', agent);
    const { at: askedAt = 0, misses = 0 } = this.read('asked', account) ?? {};
    const isReportDue = !last?.at || now - last.at >= ages.report;
    const isQuotaDue =
      now - (this.read('reading', account)?.at ?? 0) >= ages.quota &&
      now - askedAt >= ages.quota * 2 ** Math.min(misses, MOST_DOUBLINGS);
    const questions: Question[] = [];
    // An agent that was missing or signed out never got as far as its vendor.
    if (isQuotaDue || (isReportDue && last?.problem)) questions.push('quota');
    if (isReportDue || (!last.models && !last.problem)) questions.push('models');
    return isReportDue ? [...questions, 'report'] : questions;
  }

  private async ask(ship: Ship, questions: Question[]): Promise<void> {
    const { account, agent } = this.keysOf(ship);
    const { signal } = this.closing;
    const startedAt = Date.now();
    const asked = this.read('asked', account) ?? { at: 0, misses: 0 };
    // Written first, so that another window does not ask too.
    if (questions.includes('quota'))
      this.write('asked', account, { at: startedAt, misses: asked.misses + 1 });
    const isFirst = questions.includes('report') && !this.read('report', agent)?.at;
    if (isFirst) this.extendGrace(agent);

    const readingDue = { askedAt: startedAt, isFirst: asked.at === 0 && !this.read('reading', account) };
    const unanswered = new Set(questions);
    for (const question of questions) this.open.set(topicOf(question, agent), { ...deferred(), readingDue });
    const settle = (question: Question): void => {
      if (!unanswered.delete(question)) return;
      this.open.get(topicOf(question, agent))?.resolve();
      this.open.delete(topicOf(question, agent));
    };
    const onFinding = (finding: Finding): void => {
      for (const question of questions) if (question in finding) settle(question);
      if (isFirst && finding.report) this.extendGrace(agent);
      this.note(ship, finding);
    };
    try {
      const orders = { ship, location: this.location, questions };
      await runProbe(this.programs, orders, signal, onFinding, this.environment);
      if (!signal.aborted || Date.now() - startedAt >= FAIR_HEARING_MS) this.noteSilence(agent, unanswered);
      else if (unanswered.has('quota')) this.write('asked', account, asked);
    } finally {
      questions.forEach(settle);
      if (isFirst) this.newcomers.delete(agent);
      this.onChange();
    }
  }

  /** On a slow machine all agents are slow, so the grace runs from the latest sign of life. */
  private extendGrace(agent: string): void {
    this.newcomers.add(agent);
    this.graceUntil = Date.now() + GRACE_MS;
  }

  private note(ship: Ship, { report, models, quota }: Finding): void {
    const { account, agent } = this.keysOf(ship);
    try {
      if (report) this.noteReport(agent, report);
      if (models) this.noteModels(agent, models);
      if (quota) {
        noteQuota(this.location.home, account, quota);
        this.write('asked', account, { at: Date.now(), misses: 0 });
        this.reread();
      }
    } catch (error) {
      this.onFault(error);
    }
    this.onChange();
  }

  /** An agent that crashed or hung tells nothing, so the ship is left for a run to try. */
  private noteSilence(agent: string, unanswered: ReadonlySet<Question>): void {
    if (unanswered.has('report')) this.noteReport(agent, {});
    const { models, problem } = this.read('report', agent) ?? {};
    // The next engine may ask again, but this one would for ever.
    if (unanswered.has('models') && !models && !problem && !this.closing.signal.aborted)
      this.noteModels(agent, []);
  }

  private noteReport(agent: string, report: ShipReport): void {
    const at = Date.now();
    const last = this.read('report', agent);
    const next = { ...last, problem: undefined, signedOut: undefined, ...report, at };
    const hasLapsed = last && isSubscription(last) && !isSubscription(next);
    this.write('report', agent, hasLapsed ? { ...next, lapsedAt: at } : next);
  }

  private noteModels(agent: string, models: ModelInfo[]): void {
    this.write('report', agent, { at: 0, ...this.read('report', agent), models });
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

function topicOf(question: Question, agent: string): string {
  return `${question} ${agent}`;
}

function isSubscription({ auth }: ShipReport): boolean {
  return auth?.mode === 'subscription';
}
