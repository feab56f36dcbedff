import { Registry } from '../accounts/registry.ts';
import type { Catalog } from '../adapter/catalog.ts';
import { FleetError, messageOf } from '../errors.ts';
import type { FleetLocation } from '../location.ts';
import { isInstalled } from '../process/detach.ts';
import { schedule, type Decision, type Situation } from '../routing/scheduler.ts';
import { Journal } from '../state/journal.ts';
import { oneAtATime } from '../waiting.ts';
import { Alarm } from './alarm.ts';
import { cachingParser } from './config-cache.ts';
import { ConfigSource } from './config-source.ts';
import type { EngineContext } from './context.ts';
import type { EngineParts } from './handler.ts';
import type { Order } from './host.ts';
import type { JobHandle } from './job-handle.ts';
import { Launcher } from './launcher.ts';
import { forgetTakenWorktrees } from './taken-worktrees.ts';
import { ProbeSchedule } from './probe-schedule.ts';
import { MergeQueue } from './merge-queue.ts';
import { MergeWatch } from './merge-watch.ts';
import { Pool } from './pool.ts';
import { Runs } from './runs.ts';
import type { FleetSnapshot } from './snapshot.ts';
import { viewFleet } from './view-fleet.ts';

export interface EngineOptions {
  /** The folder of the built programs. */
  programs: string;
  catalog: Catalog;
  /** Set when the first command will be `run`, so that its first mission starts sooner. */
  isAboutToRun?: boolean;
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
  private readonly parts: EngineParts;
  private readonly participants = new Set<Participant>();
  private readonly nextStart = new Alarm(() => this.refresh());
  private readonly nextLook = new Alarm(() => this.refresh());
  private readonly openedAt = Date.now();
  private wakeUp?: NodeJS.Immediate;
  private fault?: { message: string; retry: NodeJS.Timeout };
  private closed = false;

  /** The caller holds the fleet's lock. */
  static async open(location: FleetLocation, options: EngineOptions): Promise<Engine> {
    const { programs, catalog, isAboutToRun } = options;
    const launcher = new Launcher(location, programs);
    if (isAboutToRun) launcher.warmUp();
    const engine = await ConfigSource.open(location, cachingParser(location, options))
      .then((source) => new Engine(location, { programs, catalog, launcher, source }))
      .catch((error: unknown) => {
        launcher.coolDown();
        throw error;
      });
    await Promise.all(engine.handles().map(({ found }) => found));
    const { mergeWatch, exclusively, onFault } = engine.parts;
    const look = (): Promise<void> => {
      forgetTakenWorktrees(engine.parts);
      return mergeWatch.look();
    };
    // `run` takes a look of its own.
    if (!isAboutToRun) await exclusively(look).catch(onFault);
    return engine;
  }

  private constructor(
    location: FleetLocation,
    opened: Pick<EngineContext, 'programs' | 'catalog' | 'launcher' | 'source'>,
  ) {
    const onChange = (): void => void (this.wakeUp ??= setImmediate(() => this.refresh()));
    const onFault = (error: unknown): void => this.noteFault(error);
    const context: EngineContext = {
      ...opened,
      location,
      onChange,
      onFault,
      exclusively: oneAtATime(),
      journal: new Journal(location.stateDir, onChange),
      registry: new Registry(location, opened.programs, onChange, onFault),
    };
    // First, since it may fail to write, and then nothing must be left following a job.
    const runs = new Runs(context);
    const pool = new Pool(context, (path) => [...this.participants].some((it) => it.openedWorktree === path));
    const mergeQueue = new MergeQueue(context);
    this.parts = {
      ...context,
      pool,
      mergeQueue,
      mergeWatch: new MergeWatch(context, mergeQueue),
      runs,
      probes: new ProbeSchedule(context),
      situation: () => this.situation(),
    };
  }

  async execute({ name, args, token, caller }: Order): Promise<unknown> {
    const { handlers } = await import('./handlers/index.ts');
    if (!Object.hasOwn(handlers, name))
      throw new FleetError('An older Fleet runs this fleet. Reload its window, and try again.');
    forgetTakenWorktrees(this.parts);
    return await handlers[name]({ ...this.parts, caller }, args as never, token);
  }

  /** Sends the participant a snapshot at once, and one after each change. Returns how to leave. */
  async join(participant: Participant): Promise<() => void> {
    if (participant.schedules && !this.closed) {
      this.parts.source.watch(this.parts);
      this.parts.mergeWatch.watch();
    }
    await this.parts.source.reload();
    this.participants.add(participant);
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
    const snapshot = { ...viewFleet(this.parts, this.openedAt), fault: this.fault?.message };
    for (const participant of this.participants) participant.onSnapshot(snapshot);
  }

  /** Runs go on, and the next engine finds them in the journal. `commands` are those still under way. */
  async close(commands: Promise<unknown>): Promise<void> {
    const { journal, source, registry, mergeWatch, exclusively } = this.parts;
    this.closed = true;
    source.close();
    this.parts.mergeQueue.pullRequests.close();
    await Promise.all([registry.close(), commands]);
    this.parts.launcher.coolDown();
    await Promise.all([mergeWatch.close(), exclusively(() => Promise.resolve())]);
    // The end of one job may start another, even now.
    for (let held; (held = this.handles().filter((handle) => !handle.isReleased)).length > 0;) {
      await Promise.all(held.map((handle) => handle.release()));
    }
    clearTimeout(this.fault?.retry);
    this.nextStart.clear();
    this.nextLook.clear();
    journal.close();
  }

  private handles(): JobHandle[] {
    const { runs, pool, mergeQueue } = this.parts;
    return [
      ...runs.handles.values(),
      ...pool.handles.values(),
      ...(mergeQueue.handle ? [mergeQueue.handle] : []),
    ];
  }

  private isScheduling(): boolean {
    const isWanted = [...this.participants].some(({ schedules }) => schedules);
    return isWanted && !this.closed && !this.fault && isInstalled(this.parts.programs);
  }

  private advance(): void {
    const { journal, probes, pool, mergeQueue, mergeWatch, launcher } = this.parts;
    if ([...journal.state.missions.values()].some(({ state }) => state === 'queued')) probes.beforePlacing();
    let decisions: Map<string, Decision>;
    do {
      const scheduled = schedule(this.situation());
      pool.supply(scheduled);
      decisions = pool.holdForSpares(scheduled);
    } while (this.carryOut(decisions));
    mergeQueue.advance();
    launcher.coolDown();
    mergeWatch.compare();

    const waits = [...decisions.values()].filter((decision) => decision.kind === 'wait');
    this.nextStart.set(waits.reduce((soonest, { until = Infinity }) => Math.min(soonest, until), Infinity));
    this.doChores(waits.length > 0);
  }

  /** What can wait until no mission needs the machine for its own start. */
  private doChores(areMissionsWaiting: boolean): void {
    const { runs, pool, probes } = this.parts;
    const startingUntil = runs.startingUntil();
    if (startingUntil > Date.now()) return this.nextLook.set(startingUntil);
    // An update may remove this version's files, and the engine must still take commands then.
    void Promise.allSettled([
      import('./handlers/index.ts'),
      import('../config/parse.ts'),
      import('../config/widening.ts'),
    ]);
    pool.retireDue();
    if (runs.handles.size > 0 || !areMissionsWaiting) pool.replenish();
    this.nextLook.set(probes.inTheBackground(areMissionsWaiting), { punctual: false });
  }

  private situation(): Situation {
    const { journal, source } = this.parts;
    const awaitingUser = [...this.parts.runs.handles].filter(([, { status }]) => status.requests?.length);
    return {
      missions: journal.state.missions,
      ships: this.parts.probes.standings(),
      awaitingUser: new Set(awaitingUser.map(([id]) => id)),
      policy: source.config.policy,
      now: Date.now(),
    };
  }

  /** Says whether it changed anything. */
  private carryOut(decisions: Map<string, Decision>): boolean {
    const { journal } = this.parts;
    let changed = false;
    for (const [id, record] of journal.state.missions) {
      const decision = decisions.get(id);
      if (decision?.kind === 'place')
        this.parts.runs.start(record, decision, this.parts.pool.worktreeFor(record));
      else if (decision?.kind === 'refuse') this.parts.runs.refuse(record, decision.reason);
      else continue;
      changed = true;
    }
    return changed;
  }

  private noteFault(error: unknown): void {
    clearTimeout(this.fault?.retry);
    const retry = setTimeout(() => {
      this.fault = undefined;
      this.refresh();
    }, AFTER_FAULT_MS);
    this.fault = { message: messageOf(error), retry };
    this.parts.onChange();
  }
}
