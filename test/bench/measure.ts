import { spawnSync } from 'node:child_process';
import { statfsSync } from 'node:fs';
import { cpus } from 'node:os';
import { execa } from 'execa';
import {
  createSandbox,
  eventually,
  startModel,
  write,
  type Sandbox,
  type ScriptedModel,
  type Step,
} from '../rig/index.ts';

export const ROUNDS = Number(process.env.FLEET_BENCH_ROUNDS ?? 5);

/** Milliseconds, and megabytes. */
export interface Cost {
  wall: number;
  cpu: number;
  disk: number;
}

export class Bench {
  #briefs = 0;

  constructor(
    readonly model: ScriptedModel,
    readonly sandbox: Sandbox,
  ) {}

  static async with(work: (bench: Bench) => Promise<void>, options?: Parameters<typeof createSandbox>[1]) {
    const model = await startModel();
    const sandbox = await createSandbox(model, options);
    try {
      await work(new Bench(model, sandbox));
    } finally {
      await sandbox.dispose();
      await model.stop();
    }
  }

  /** A mission that no other shares, in which the agent writes one file. */
  mission(more = {}, pause: Step[] = []) {
    const id = `m${++this.#briefs}`;
    const brief = `carry out <${id}>`;
    this.model.script(brief, [...pause, write(`${id}.txt`, 'work\n'), ...pause]);
    return { id, brief, ...more };
  }

  requests({ brief }) {
    return this.model.requests.filter(({ phrase }) => phrase === brief);
  }

  /** Milliseconds from calling `start` until the model has the mission's first request. */
  async untilRequest(mission, start: () => Promise<unknown>): Promise<number> {
    const began = Date.now();
    await start();
    return (await eventually(() => this.requests(mission)[0])).time - began;
  }

  shell(cwd: string, script: string) {
    return execa('sh', ['-ec', script], { cwd, env: this.sandbox.env, extendEnv: false, stdin: 'ignore' });
  }

  /** Milliseconds that Node takes with these arguments, with no shell around it. */
  timeNode(cwd: string, ...args: string[]): Promise<number> {
    return timed(async () => {
      const { status, stderr } = spawnSync(process.execPath, args, { cwd, env: this.sandbox.env });
      if (status !== 0) throw new Error(String(stderr));
    });
  }

  /** What `work` gives, with the machine's CPU time and the disk that it and its background work took. */
  async withCost(work: () => Promise<number>): Promise<Cost> {
    const used = () => {
      const { blocks, bfree, bsize } = statfsSync(this.sandbox.root);
      const cpu = cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0);
      return { cpu, disk: ((blocks - bfree) * bsize) / 2 ** 20 };
    };
    await this.settle();
    const before = used();
    const wall = await work();
    await this.settle();
    const after = used();
    return { wall, cpu: after.cpu - before.cpu, disk: after.disk - before.disk };
  }

  /** Waits for Fleet's background work, and for the disk, so that neither slows the next measurement. */
  async settle() {
    const isFleets = ({ command }) => /(runner|probe)\.js/.test(command);
    await eventually(
      async () => !(await this.sandbox.processes()).some(isFleets),
      'background work',
      600_000,
    );
    await execa`sync`;
  }
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))];
}

export const median = (samples: number[]) => percentile(samples, 0.5);

/** The median, and the least and the most. */
export function spread(samples: number[], unit = 'ms'): string {
  const [middle, least, most] = [median(samples), Math.min(...samples), Math.max(...samples)].map(Math.round);
  return `${middle} ${unit} (${least}–${most})`;
}

export const ratio = (slow: number[], fast: number[]) => `${(median(slow) / median(fast)).toFixed(2)}×`;

export const walls = (costs: Cost[]) => costs.map(({ wall }) => wall);

/** The cells for CPU time and disk. */
export const expense = (costs: Cost[]) => [
  `${(median(costs.map(({ cpu }) => cpu)) / 1000).toFixed(1)} s`,
  `${Math.round(median(costs.map(({ disk }) => disk)))} MB`,
];

/** Takes turns between the sides, so that a slow minute of the machine hits them alike. */
export async function alternate<Side extends string, Sample = number>(
  sides: Record<Side, () => Promise<Sample>>,
  rounds = ROUNDS,
) {
  const samples = {} as Record<Side, Sample[]>;
  for (let round = 0; round < rounds; round++) {
    for (const side in sides) (samples[side] ??= []).push(await sides[side]());
  }
  return samples;
}

export function printTable(header: string[], ...rows: unknown[][]): void {
  for (const row of [header, header.map(() => '---'), ...rows]) console.log(`| ${row.join(' | ')} |`);
  console.log();
}
