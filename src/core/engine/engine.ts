import { Registry } from '../accounts/registry.ts';
import type { Catalog } from '../adapter/catalog.ts';
import { messageOf } from '../errors.ts';
import type { FleetLocation } from '../location.ts';
import { schedule, type Decision, type Situation } from '../routing/scheduler.ts';
import { Journal } from '../state/journal.ts';
import { Alarm } from './alarm.ts';
import { Bridge } from './bridge.ts';
import { ConfigSource } from './config-source.ts';
import type { Deck } from './deck.ts';
import type { JobHandle } from './job-handle.ts';
import { Lookout } from './lookout.ts';
import { Pool } from './pool.ts';
import { Runs } from './runs.ts';
import type { FleetSnapshot } from './snapshot.ts';
import { viewAccounts, viewShip } from './view-accounts.ts';
import { viewMissions } from './view.ts';

export interface EngineOptions {
  /** The folder of the built programs. */
  programs: string;
  catalog: Catalog;
}

/** A window, a command or the stand-by. */
export interface Participant {
  /** The engine starts missions only while someone who wants that is present. */
  schedules: boolean;
  openedWorktree?: string;
  onSnapshot: (snapshot: FleetSnapshot) => void;
}

const AFTER_FAULT_MS = 3000;

/** The thin layer that carries out the scheduler's decisions for one fleet. It wakes only on an event. */
export class Engine {
  readonly bridge: Bridge;
  private readonly deck: Deck;
  private readonly runs: Runs;
  private readonly pool: Pool;
  private readonly participants = new Set<Participant>();
  private readonly lookout: Lookout;
  private readonly nextStart = new Alarm(() => this.refresh());
  private readonly nextLook = new Alarm(() => this.refresh());
  private wakeUp?: NodeJS.Immediate;
  private fault?: { message: string; retry: NodeJS.Timeout };
  private closed = false;

  /** The caller holds the fleet's lock. */
  static async open(location: FleetLocation, options: EngineOptions): Promise<Engine> {
    const engine = new Engine(location, options);
    await Promise.all(engine.handles().map(({ found }) => found));
    return engine;
  }

  private constructor(location: FleetLocation, { programs, catalog }: EngineOptions) {
    const onChange = (): void => void (this.wakeUp ??= setImmediate(() => this.refresh()));
    const onFault = (error: unknown): void => this.noteFault(error);
    this.deck = {
      location,
      programs,
      onChange,
      onFault,
      journal: new Journal(location.stateDir, onChange),
      source: new ConfigSource(location, catalog, onChange),
      registry: new Registry(location, programs, onChange, onFault),
    };
    this.runs = new Runs(this.deck);
    this.pool = new Pool(this.deck, (path) =>
      [...this.participants].some((it) => it.openedWorktree === path),
    );
    this.lookout = new Lookout(this.deck);
    this.bridge = new Bridge(this.deck, this.runs, this.pool, this.lookout, () => this.situation());
  }

  /** Sends the participant a snapshot at once, and one after each change. Returns how to leave. */
  join(participant: Participant): () => void {
    this.participants.add(participant);
    if (participant.schedules) this.deck.source.watch();
    this.deck.source.reload();
    this.refresh();
    return () => this.participants.delete(participant);
  }

  /** Starts what can start, and tells everyone how things stand. */
  refresh(): void {
    clearImmediate(this.wakeUp);
    this.wakeUp = undefined;
    try {
      if (this.isScheduling()) this.advance();
    } catch (error) {
      this.noteFault(error);
    }
    const snapshot = this.snapshot();
    for (const participant of this.participants) participant.onSnapshot(snapshot);
  }

  /** Runs go on, and the next engine finds them in the journal. `commands` are those still under way. */
  async close(commands: Promise<unknown>): Promise<void> {
    const { journal, source, registry } = this.deck;
    this.closed = true;
    source.close();
    await Promise.all([registry.close(), commands]);
    await Promise.all(this.handles().map((handle) => handle.release()));
    clearTimeout(this.fault?.retry);
    this.nextStart.clear();
    this.nextLook.clear();
    journal.close();
  }

  private handles(): JobHandle[] {
    return [...this.runs.handles.values(), ...this.pool.handles.values()];
  }

  private isScheduling(): boolean {
    return !this.closed && !this.fault && [...this.participants].some(({ schedules }) => schedules);
  }

  private advance(): void {
    const { journal } = this.deck;
    const isQueued = [...journal.state.missions.values()].some(({ state }) => state === 'queued');
    if (isQueued) this.lookout.beforePlacing();
    let decisions = schedule(this.situation());
    while (this.carryOut(decisions)) decisions = schedule(this.situation());
    const waits = [...decisions.values()].filter((decision) => decision.kind === 'wait');
    this.nextStart.set(waits.reduce((soonest, { until = Infinity }) => Math.min(soonest, until), Infinity));

    // Spares and probes wait until no mission needs the machine for its own start.
    if ([...this.runs.handles.values()].some(({ status }) => !status.underWay)) return;
    if (journal.state.hasRun && (this.runs.handles.size > 0 || waits.length === 0)) this.pool.replenish();
    this.nextLook.set(this.lookout.inTheBackground(waits.length > 0), { punctual: false });
  }

  private situation(): Situation {
    const { journal, source } = this.deck;
    const awaitingUser = [...this.runs.handles].filter(([, { status }]) => status.requests?.length);
    return {
      missions: journal.state.missions,
      ships: this.lookout.standings(),
      awaitingUser: new Set(awaitingUser.map(([id]) => id)),
      policy: source.config.policy,
      now: Date.now(),
    };
  }

  /** Says whether it changed anything. */
  private carryOut(decisions: Map<string, Decision>): boolean {
    const { journal } = this.deck;
    let changed = false;
    for (const [id, record] of journal.state.missions) {
      const decision = decisions.get(id);
      if (decision?.kind === 'place')
        this.runs.start(record, decision, this.pool.worktreeFor(record.worktree));
      else if (decision?.kind === 'refuse')
        journal.record({ type: 'halted', id, state: 'failed', reason: decision.reason });
      else continue;
      changed = true;
    }
    return changed;
  }

  private snapshot(): FleetSnapshot {
    const { location, journal, source } = this.deck;
    const situation = this.situation();
    const { ships, policy, now } = situation;
    return {
      fault: this.fault?.message,
      problems: source.problems,
      unacceptedChanges: source.unacceptedChanges,
      ships: ships.map((standing) => viewShip(standing, policy, now)),
      accounts: viewAccounts(ships, now),
      missions: viewMissions({
        location,
        decisions: schedule(situation),
        configured: source.config.missions,
        records: journal.state.missions,
        statusOf: (id) => this.runs.handles.get(id)?.status,
      }),
    };
  }

  private noteFault(error: unknown): void {
    clearTimeout(this.fault?.retry);
    const retry = setTimeout(() => {
      this.fault = undefined;
      this.refresh();
    }, AFTER_FAULT_MS);
    this.fault = { message: messageOf(error), retry };
    this.deck.onChange();
  }
}
