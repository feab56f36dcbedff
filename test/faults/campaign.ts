import assert from 'node:assert/strict';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { TestFleet } from '../fleet/harness.ts';
import { createSandbox, eventually, type Sandbox } from '../rig/index.ts';

export const WORKER = join(import.meta.dirname, 'worker.mjs');
/** Fails on a mission that is only partly there. */
export const WHOLE =
  'for first in *-1.txt; do test ! -f "$first" -o -f "${first%1.txt}3.txt" || exit 1; done';

const MISSIONS = [
  { id: 'A', brief: 'a' },
  { id: 'B', brief: 'b' },
  { id: 'C', brief: 'c', depends: ['A', 'B'] },
  { id: 'D', brief: 'd', depends: ['A'] },
];

const CONFIG = {
  ships: [{ id: 'ship', adapter: WORKER, slots: 2, options: { pause: 0.15 } }],
  worktree: { setup: 'sleep 0.2', teardown: 'sleep 0.1', spares: 1 },
  verify: `sleep 0.2; ${WHOLE}`,
  merge: { mode: 'auto' },
  missions: MISSIONS,
};

/** Runs fleets to their end under `count` seeded faults, checks each, and says how many of each kind struck. */
export async function campaign(seed: number, count: number): Promise<Record<string, number>> {
  const struck: Record<string, number> = {};
  const total = () => Object.values(struck).reduce((sum, it) => sum + it, 0);
  for (let round = seed; total() < count; round++) {
    const sandbox = await createSandbox({ url: 'http://127.0.0.1:1' }, { installed: [] });
    const trial = new Trial(sandbox, round);
    try {
      await trial.run(Math.min(12, count - total()));
    } catch (error) {
      throw new Error(
        `Seed ${round}, after ${trial.faults.join(', ')}:\n${error.message}\n${trial.output.slice(-3000)}\n${await trial.describe()}`,
        { cause: error },
      );
    } finally {
      await trial.dispose();
    }
    for (const fault of trial.faults) struck[fault] = (struck[fault] ?? 0) + 1;
  }
  return struck;
}

class Trial {
  faults: string[] = [];
  output = '';
  #fleet!: TestFleet;
  #engine?: ReturnType<TestFleet['start']>;
  #hasSmallDisk = false;
  readonly #disk: string;

  constructor(
    readonly sandbox: Sandbox,
    private state: number,
    private readonly isKillsOnly = state % 3 === 0,
  ) {
    this.#disk = join(sandbox.root, 'disk');
  }

  async run(count: number) {
    const { sandbox } = this;
    mkdirSync(this.#disk);
    // Only where this user may mount one can the disk be filled.
    this.#hasSmallDisk = !(
      await execa({ reject: false })`mount -t tmpfs -o size=16m fleet-test ${this.#disk}`
    ).failed;
    sandbox.env.FLEET_HOME = join(this.#disk, 'home');
    const fleet = (this.#fleet = new TestFleet(
      sandbox,
      await sandbox.createRepo({ 'mine.md': '', '.gitignore': '.fleet\n' }, 'disk/repo'),
    ));
    fleet.configure(CONFIG);
    fleet.write({ 'mine.md': 'uncommitted\n', '.git/hooks/pre-commit': '#!/bin/sh\nsleep 0.15\n' });
    sandbox.write(sandbox.home, { edits: '' });

    while (this.faults.length < count && (await fleet.files('main')).length < 2 + 3 * MISSIONS.length) {
      this.#keepEngine();
      await sleep(100 + this.#random(900));
      const [name, strike] = this.#pick(
        Object.entries(this.#strikes()).slice(0, this.isKillsOnly ? 4 : undefined),
      );
      if (await strike()) this.faults.push(name);
    }
    await eventually(() => !this.#engine, '`fleet run` to return', 120_000);
    // After kills alone, the next engine must finish by itself. A full disk or a lock may have failed a
    // mission or blocked a merge, and a torn line may have lost a request, so then the user asks again.
    const again =
      this.isKillsOnly && !this.output.includes('times in a row')
        ? ['run']
        : ['run', 'merge', 'run', 'merge'];
    for (const command of again) this.output += (await fleet.start(command)).all;
    if (this.isKillsOnly) assert.doesNotMatch(this.output, /: failed: (?!.*times in a row)|Not merged/);
    await this.#check();
  }

  async describe() {
    const journal = this.#fleet.read('.git/fleet/root/journal.jsonl').split('\n').slice(-15);
    const processes = (await this.sandbox.processes()).map(({ command }) => command);
    return [
      (await this.#fleet.start('status')).all,
      ...processes,
      ...journal.map((line) => line.slice(0, 200)),
    ].join('\n');
  }

  async dispose() {
    for (const { pid } of await this.sandbox.processes()) kill(pid);
    if (this.#hasSmallDisk) await execa`umount --lazy ${this.#disk}`;
    await this.sandbox.dispose();
  }

  #strikes() {
    const journal = join(this.#fleet.folder, '.git/fleet/root/journal.jsonl');
    return {
      engine: () => this.#killEngine(),
      runner: () => this.#killOne(/runner\.js/),
      agent: () => this.#killOne(/worker-agent$/),
      'engine and runner': async () => (await this.#killEngine()) && this.#killOne(/runner\.js/),
      'torn journal': async () => {
        if (!existsSync(journal) || !(await this.#killEngine())) return false;
        if (this.#random(2)) appendFileSync(journal, '{"at":1,"type":"run-');
        else truncateSync(journal, Math.max(0, statSync(journal).size - 2 - this.#random(30)));
        return true;
      },
      'git lock': async () => {
        const entries = join(this.#fleet.folder, '.git/worktrees');
        const entry = existsSync(entries) && this.#pick(readdirSync(entries));
        return entry && attempt(() => writeFileSync(join(entries, entry, 'index.lock'), '', { flag: 'wx' }));
      },
      'full disk': async () => {
        if (!this.#hasSmallDisk) return false;
        const filler = join(this.#disk, 'filler');
        attempt(() => writeFileSync(filler, Buffer.alloc(16 * 2 ** 20)));
        await sleep(100 + this.#random(400));
        rmSync(filler, { force: true });
        return true;
      },
    };
  }

  async #check() {
    const fleet = this.#fleet;
    const { missions } = await fleet.status();
    assert.deepEqual(
      missions.map(({ id, state, reason }) => `${id} ${state} ${reason ?? ''}`.trim()),
      MISSIONS.map(({ id }) => `${id} merged`),
    );
    assert.ok(!existsSync(join(this.sandbox.home, 'doubles')), 'a mission ran twice at once');
    // The agent never makes an edit again, so one that Fleet lost would be missing here.
    const edits = readFileSync(join(this.sandbox.home, 'edits'), 'utf8').trim().split('\n');
    assert.equal(new Set(edits).size, 3 * MISSIONS.length);
    for (const edit of edits) assert.equal(await fleet.git('show', `main:${edit}`), edit);

    assert.deepEqual(
      [await fleet.git('status', '--porcelain'), fleet.read('mine.md')],
      [' M mine.md', 'uncommitted\n'],
    );
    await fleet.git('fsck', '--no-dangling');
    for (const commit of (await fleet.git('reflog', '--format=%H', 'main')).split('\n')) {
      assert.equal(
        (await fleet.files(commit)).filter((path) => path.endsWith('.txt')).length % 3,
        0,
        'the target held half a mission',
      );
    }
    const trailers = (await fleet.git('log', '--first-parent', '--format=%B', 'main')).match(
      /^Fleet-Mission.*/gm,
    );
    assert.equal(trailers.length, new Set(trailers).size, 'a mission was merged twice');
    await eventually(
      async () => (assert.deepEqual(await this.sandbox.processes(), []), true),
      'every process to end',
      30_000,
    );
  }

  #keepEngine() {
    if (this.#engine) return;
    this.#engine = this.#fleet.start('run');
    void this.#engine.then(({ all }) => {
      this.output += `${all}\n`;
      this.#engine = undefined;
    });
  }

  async #killEngine() {
    const engine = this.#engine;
    engine?.kill('SIGKILL');
    return (await engine)?.signal === 'SIGKILL';
  }

  async #killOne(pattern: RegExp) {
    const victim = this.#pick(
      (await this.sandbox.processes()).filter(({ command }) => pattern.test(command)),
    );
    return victim && kill(victim.pid);
  }

  #pick<Item>(items: Item[]): Item {
    return items[this.#random(items.length)];
  }

  #random(below: number) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * below);
  }
}

const kill = (pid: number) => attempt(() => process.kill(pid, 'SIGKILL'));

function attempt(action: () => unknown): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
