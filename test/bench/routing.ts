import { createHash } from 'node:crypto';
import { schedule } from '../../src/core/routing/scheduler.ts';
import { candidate, HOUR, policy, read, record, situation, window } from '../unit/routing/samples.ts';
import { bound, capacity, FIVE_HOURS, simulate, WEEK, workOf } from './routing-week.ts';
import type { Contender, Plan, Task } from './routing-week.ts';

const [FIRST_SEED, LAST_SEED] = (process.env.SEEDS ?? '0-24').split('-').map(Number);
const SEEDS = LAST_SEED - FIRST_SEED + 1;
const DAY = 24 * 60;

/** Quota is in minutes of an agent's work. */
const SMALL = { slots: 1, fiveHours: 45, week: 600 };
const LARGE = { slots: 2, fiveHours: 225, week: 3000 };

const MIXES = {
  '2 large': [LARGE, LARGE],
  '1 large, 2 small': [LARGE, SMALL, SMALL],
  '2 large, 4 small': [SMALL, LARGE, SMALL, SMALL, LARGE, SMALL],
};

/** How much is queued, as a share of the week's capacity, and when. */
const LOADS = {
  'nightly, 50%': { share: 0.5, when: (draw) => draw(0, 6) * DAY + 18 * 60 },
  'daytime, 85%': { share: 0.85, when: (draw) => draw(0, 6) * DAY + draw(9 * 60, 18 * 60) },
  'backlog, 130%': { share: 1.3, when: () => 0 },
};

const CONTENDERS: Record<string, Contender> = {
  Fixed: { policy: policy({ on_limit: 'wait' }), isFixed: true },
  'Choose once': { policy: policy({ strategy: 'most-quota', on_limit: 'wait' }) },
  'Fleet, default': { policy: policy() },
  'Fleet, `most-quota`': { policy: policy({ strategy: 'most-quota' }) },
  'Fleet, `soonest-reset`': { policy: policy({ strategy: 'soonest-reset' }) },
};

export async function run(): Promise<void> {
  console.log(
    'Missions finished in a week · their share of the bound · mean hours in the queue and at work\n',
  );
  printTable(
    ['Accounts', 'Load', 'Queued', 'Bound', ...Object.keys(CONTENDERS)],
    Object.keys(MIXES).flatMap((mix) => Object.keys(LOADS).map((load) => [mix, load, ...compare(mix, load)])),
  );
  printTable(
    ['Missions over 50 ships', 'All placed', 'Per mission', '50 placed, the rest waiting', 'Per mission'],
    [250, 500, 1000, 2000].map((count) => [
      count,
      ...timeRouting(count, count / 50),
      ...timeRouting(count, 1),
    ]),
  );
}

function compare(mix: string, load: string) {
  const weeks = Array.from({ length: SEEDS }, (_, index) => drawWeek(mix, load, FIRST_SEED + index));
  const tasks = weeks.flatMap((week) => week.tasks);
  const most = weeks.reduce((sum, week) => sum + bound(week.plans, week.tasks), 0);
  const perWeek = (count: number) => Math.round(count / SEEDS);
  const results = Object.values(CONTENDERS).map((contender) => {
    const doneAt = weeks.flatMap((week) => simulate(week.plans, week.tasks, contender));
    const done = tasks.filter((_, index) => doneAt[index]);
    const minutes = tasks.reduce((sum, { queuedAt }, index) => sum + (doneAt[index] ?? WEEK) - queuedAt, 0);
    const share = ((100 * workOf(done)) / most).toFixed(1);
    return `${perWeek(done.length)} · ${share}% · ${(minutes / tasks.length / 60).toFixed(1)} h`;
  });
  return [perWeek(tasks.length), perWeek((tasks.length * most) / workOf(tasks)), ...results];
}

function drawWeek(mix: string, load: string, seed: number) {
  let draws = 0;
  const draw = (min: number, max: number) =>
    min +
    (createHash('sha256').update(`${mix} ${seed} ${draws++}`).digest().readUInt32BE() % (max - min + 1));

  const plans: Plan[] = MIXES[mix].map(({ slots, fiveHours, week }) => {
    const firstReset = draw(1, WEEK);
    // Before the week began, the account was used at half the pace that would spend it.
    const used = Math.round((week * (1 - firstReset / WEEK)) / 2);
    const short = { length: FIVE_HOURS, quota: fiveHours, firstReset: draw(1, FIVE_HOURS), used: 0 };
    return { slots, windows: [short, { length: WEEK, quota: week, firstReset, used }] };
  });
  const { share, when } = LOADS[load];
  const tasks: Task[] = [];
  for (const wanted = share * capacity(plans); workOf(tasks) < wanted;)
    tasks.push({ queuedAt: when(draw), work: draw(10, 60) });
  return { plans, tasks: tasks.sort((a, b) => a.queuedAt - b.queuedAt) };
}

/** The processor time of one pass of the scheduler: the best of fifteen. */
function timeRouting(count: number, slots: number) {
  const ships = Array.from({ length: 50 }, (_, index) =>
    candidate(`s${index}`, read(window(index), window(50 - index, 90 * HOUR, { label: 'Weekly' })), {
      slots,
    }),
  );
  const records = Array.from({ length: count }, (_, index) => record(`M${index}`));
  const queue = situation(ships, records, { policy: policy({ strategy: 'most-quota' }) });
  const times = Array.from({ length: 15 }, () => {
    const start = process.cpuUsage();
    schedule(queue);
    const { user, system } = process.cpuUsage(start);
    return user + system;
  });
  const micros = Math.min(...times);
  return [`${(micros / 1000).toFixed(1)} ms`, `${(micros / count).toFixed(0)} µs`];
}

function printTable(head: string[], rows: unknown[][]) {
  for (const cells of [head, head.map(() => '---'), ...rows]) console.log(`| ${cells.join(' | ')} |`);
  console.log();
}
