// A week of work, minute by minute. The scheduler, router, ledger rules and journal are Fleet's own;
// the vendors and agents are a model, whose assumptions docs/routing.md lists.
import { nextLimit, nextReading } from '../../src/core/accounts/ledger.ts';
import { aftermath } from '../../src/core/engine/aftermath.ts';
import type { Policy } from '../../src/core/routing/request.ts';
import { schedule } from '../../src/core/routing/scheduler.ts';
import { applyEvent, emptyState } from '../../src/core/state/events.ts';
import { candidate, MINUTE, NOW, record, situation, snapshot } from '../unit/routing/samples.ts';

export const WEEK = 7 * 24 * 60;
export const FIVE_HOURS = 5 * 60;
/** What a run spends on catching up, before it gets anything done. */
const CATCH_UP = { handOver: 3, resume: 1 };

/** Times are minutes of the week, and quota is minutes of an agent's work. */
export interface Plan {
  slots: number;
  windows: { length: number; quota: number; firstReset: number; used: number }[];
}

export interface Task {
  queuedAt: number;
  work: number;
}

export interface Contender {
  policy: Policy;
  /** Deals the missions out to the ships in turn. */
  isFixed?: boolean;
}

const timeOf = (minute: number) => NOW + minute * MINUTE;

/** A vendor's own count for one account. */
class Meter {
  readonly #windows;

  constructor({ windows }: Plan) {
    this.#windows = windows.map((window) => ({ ...window, reset: window.firstReset }));
  }

  /** Spends one minute's worth, if every window has it. */
  spend(minute: number) {
    for (const window of this.#windows) {
      for (; window.reset <= minute; window.reset += window.length) window.used = 0;
    }
    if (this.#windows.some(({ used, quota }) => used >= quota)) return false;
    for (const window of this.#windows) window.used++;
    return true;
  }

  read() {
    return snapshot(
      ...this.#windows.map(({ length, used, quota, reset }) => ({
        label: `${length / 60}-hour`,
        usedPercent: Math.floor((100 * used) / quota),
        resetAt: new Date(timeOf(reset)).toISOString(),
      })),
    );
  }
}

/** Returns the minute at which each task was done, if it was. `tasks` are in the order of queuing. */
export function simulate(plans: Plan[], tasks: Task[], { policy, isFixed }: Contender) {
  const meters = plans.map((plan) => new Meter(plan));
  const ships = plans.map(({ slots }, index) =>
    candidate(String(index), { reading: nextReading(undefined, meters[index].read(), NOW) }, { slots }),
  );
  const state = emptyState();
  const left = tasks.map(({ work }) => work);
  const doneAt: (number | undefined)[] = tasks.map(() => undefined);
  const catchingUp = new Map<string, number>();
  let queued = 0;
  let wakeAt = NOW;

  function admit(minute: number) {
    for (; tasks[queued]?.queuedAt <= minute; queued++) {
      const agent = isFixed ? String(queued % ships.length) : undefined;
      state.missions.set(String(queued), record(String(queued), { agent }));
      wakeAt = NOW;
    }
  }

  function place(now: number) {
    wakeAt = Infinity;
    for (const [id, decision] of schedule(situation(ships, [...state.missions.values()], { policy, now }))) {
      if (decision.kind === 'wait') wakeAt = Math.min(wakeAt, decision.until ?? Infinity);
      if (decision.kind !== 'place') continue;
      const { ship: last } = state.missions.get(id)!;
      catchingUp.set(id, last ? CATCH_UP[last === decision.ship.id ? 'resume' : 'handOver'] : 0);
      applyEvent(state, { ...decision, type: 'run-started', at: now, id, ship: decision.ship.id });
    }
  }

  function work(id: string, minute: number) {
    const index = Number(state.missions.get(id)!.ship);
    const isServed = meters[index].spend(minute);
    const reading = (ships[index].reading = nextReading(undefined, meters[index].read(), timeOf(minute)));
    if (!isServed) {
      const resets = reading.quota.windows.filter((it) => it.usedPercent >= 100).map((it) => it.resetAt);
      ships[index].limit = nextLimit(ships[index].limit, resets.sort().at(-1), timeOf(minute));
      end(id, minute, { state: 'failed', failure: { kind: 'limit' } });
    } else if (catchingUp.get(id)) {
      catchingUp.set(id, catchingUp.get(id)! - 1);
    } else if (--left[id] === 0) {
      doneAt[id] = minute + 1;
      end(id, minute, { state: 'done' });
    }
  }

  function end(id: string, minute: number, outcome) {
    const mission = state.missions.get(id)!;
    const now = timeOf(minute);
    const ending = aftermath(mission, { outcome }, { lastWords: '', onLimit: policy.on_limit, now });
    const elapsedMs = now - mission.run!.startedAt;
    applyEvent(state, { type: 'run-ended', at: now, id, ...ending, work: { briefed: true }, elapsedMs });
    catchingUp.delete(id);
    wakeAt = NOW;
  }

  for (let minute = 0; minute < WEEK; minute++) {
    admit(minute);
    if (wakeAt <= timeOf(minute)) place(timeOf(minute));
    for (const id of catchingUp.keys()) work(id, minute);
  }
  return doneAt;
}

/** The minutes of work that the accounts allow from `start` on, with every slot always busy. */
export function capacity(plans: Plan[], start = 0) {
  let total = 0;
  for (const plan of plans) {
    const meter = new Meter(plan);
    for (let minute = start; minute < WEEK; minute++)
      for (let slot = 0; slot < plan.slots && meter.spend(minute); slot++) total++;
  }
  return total;
}

/** No scheduler can do more than what was queued before some hour, plus the capacity from then on. */
export function bound(plans: Plan[], tasks: Task[]) {
  const cuts = Array.from({ length: WEEK / 60 + 1 }, (_, hour) => {
    const before = tasks.filter(({ queuedAt }) => queuedAt < hour * 60);
    return workOf(before) + capacity(plans, hour * 60);
  });
  return Math.min(...cuts);
}

export function workOf(tasks: Task[]) {
  return tasks.reduce((sum, { work }) => sum + work, 0);
}
