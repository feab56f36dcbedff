import assert from 'node:assert/strict';
import { once } from 'node:events';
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
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { TestFleet } from '../fleet/harness.ts';
import { eventually, type Sandbox } from '../rig/index.ts';
import { Dice, KILLS, type Fault } from './deck.ts';
import { Gates, isRunner, type Arrival } from './gates.ts';

export const WORKER = join(import.meta.dirname, 'worker.mjs');
export const JOURNAL = '.git/fleet/root/journal.jsonl';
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
  ships: [{ id: 'ship', adapter: WORKER, slots: 2, options: { pause: 'gate turn' } }],
  worktree: { setup: 'gate setup', teardown: 'gate recycling', spares: 1 },
  verify: `gate verify && ${WHOLE}`,
  missions: MISSIONS,
};

const HOOKS = {
  '.git/hooks/pre-commit': '#!/bin/sh\ngate commit\n',
  // The target has moved by now, and Fleet has yet to record that.
  '.git/hooks/post-merge': '#!/bin/sh\ngate merge\n',
};

/** Long enough to reach Fleet's own steps after a command, such as moving the target. */
const AFTER_GATE_MS = 60;

export const isKill = ({ kind }: Fault) => KILLS.some((it) => it === kind);

/** One fleet, run to its end under as many of a hand of faults as find an opening. */
export class Trial {
  readonly struck: Fault[] = [];
  output = '';
  #fleet!: TestFleet;
  #engine?: ReturnType<TestFleet['start']>;
  #engineIsUp?: Promise<unknown>;
  #hasReturned = false;
  #hasSmallDisk = false;
  /** Those whose only line in the journal was torn off. Each is a stray, which goes only when it is named. */
  readonly #forgottenSpares: string[] = [];
  readonly #disk: string;
  readonly #dice: Dice;
  readonly #gates: Gates;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly seed: number,
    private readonly hand: Fault[],
  ) {
    this.#disk = join(sandbox.root, 'disk');
    this.#dice = new Dice(seed);
    this.#gates = new Gates(sandbox);
  }

  async run() {
    await this.#prepare();
    await this.#playHand();
    this.#gates.openForGood();
    await eventually(() => !this.#engine, '`fleet run` to return', 120_000);
    // After kills alone, the next engine must finish by itself. Another fault may have failed a mission or
    // blocked a merge, and a torn line may have lost a request, so then the user asks again.
    const isKillsOnly = this.struck.every(isKill);
    const again =
      isKillsOnly && !this.output.includes('times in a row') ? ['run'] : ['run', 'merge', 'run', 'merge'];
    for (const command of again) this.output += (await this.#fleet.start(command)).all;
    if (isKillsOnly) assert.doesNotMatch(this.output, /: failed: (?!.*times in a row)|Not merged/);
    await this.#check();
  }

  async describe() {
    const journal = this.#fleet.read(JOURNAL).split('\n').slice(-15);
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

  async #prepare() {
    const { sandbox } = this;
    mkdirSync(this.#disk);
    if (this.hand.some(({ kind }) => kind === 'full disk')) {
      await execa`mount -t tmpfs -o size=16m fleet-test ${this.#disk}`;
      this.#hasSmallDisk = true;
    }
    sandbox.env.FLEET_HOME = join(this.#disk, 'home');
    const repo = await sandbox.createRepo({ 'mine.md': '', '.gitignore': '.fleet\n' }, 'disk/repo');
    this.#fleet = new TestFleet(sandbox, repo);
    this.#fleet.configure({ ...CONFIG, merge: { mode: 'auto', method: this.seed % 2 ? 'squash' : 'merge' } });
    this.#fleet.write({ 'mine.md': 'uncommitted\n', ...HOOKS });
    sandbox.write(sandbox.home, { edits: '' });
  }

  async #playHand() {
    const deadline = Date.now() + 120_000;
    const waitingFor = (phase) => this.hand.filter((it) => it.phase === phase && !this.struck.includes(it));
    while (this.struck.length < this.hand.length && !this.#hasReturned && Date.now() < deadline) {
      this.#keepEngine();
      await sleep(10);
      const [arrival] = this.#gates.arrivals();
      const faults = waitingFor(arrival?.phase ?? 'unaimed');
      // Most openings are passed over, so that the later missions get their share.
      const fault = this.#dice.below(arrival ? 3 : 80) < faults.length && this.#dice.pick(faults);
      if (fault && (await this.#strike(fault, arrival))) this.struck.push(fault);
      arrival?.release();
    }
  }

  /** Says whether the fault found its mark. */
  async #strike({ kind }: Fault, arrival?: Arrival): Promise<boolean> {
    if (arrival) await this.#engineIsUp;
    const { runner, child } = arrival
      ? await this.#gates.behind(arrival)
      : { runner: this.#dice.pick((await this.sandbox.processes()).filter(isRunner))?.pid, child: undefined };
    if (!runner) return false;
    if (kind === 'agent' || kind === 'command') return kill(child!);
    if (kind === 'full disk') return this.#fillDisk(arrival);
    if (kind === 'git lock') return this.#leaveLock(arrival);

    if (arrival && this.#dice.below(2)) {
      arrival.release();
      await sleep(this.#dice.below(AFTER_GATE_MS));
    }
    if (kind === 'runner') return kill(runner);
    if (!(await this.#killEngine())) return false;
    return kind === 'engine' || (kind === 'torn journal' ? this.#tearJournal() : kill(runner));
  }

  #tearJournal() {
    const journal = join(this.#fleet.folder, JOURNAL);
    if (this.#dice.below(2)) {
      appendFileSync(journal, '{"at":1,"type":"run-');
    } else {
      const last = this.#fleet.read(JOURNAL).trimEnd().split('\n').at(-1);
      const spare = /"worktree":"([^"]+)","entry":{"state":"preparing"/.exec(last)?.[1];
      if (spare) this.#forgottenSpares.push(dirname(spare));
      truncateSync(journal, Math.max(0, statSync(journal).size - 2 - this.#dice.below(30)));
    }
    return true;
  }

  /** Never in the user's own checkout, where a lock is not Fleet's to remove. */
  #leaveLock(arrival?: Arrival) {
    const entries = join(this.#fleet.folder, '.git/worktrees');
    return attempt(() => {
      const folder = arrival?.gitFolder ?? join(entries, this.#dice.pick(readdirSync(entries)));
      assert.equal(dirname(folder), entries);
      writeFileSync(join(folder, 'index.lock'), '', { flag: 'wx' });
    });
  }

  async #fillDisk(arrival?: Arrival) {
    const filler = join(this.#disk, 'filler');
    const isFull = !attempt(() => writeFileSync(filler, Buffer.alloc(16 * 2 ** 20)));
    arrival?.release();
    await sleep(100 + this.#dice.below(400));
    rmSync(filler, { force: true });
    return isFull;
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
    await fleet.ok('clean');
    for (const stray of this.#forgottenSpares) if (existsSync(stray)) await fleet.ok('clean', stray);
    assert.match(await fleet.git('worktree', 'list'), /^.*\[main\]$/, await fleet.ok('clean', '--dry-run'));
  }

  #keepEngine() {
    if (this.#engine) return;
    const engine = (this.#engine = this.#fleet.start('run'));
    this.#engineIsUp = Promise.race([once(engine.all, 'data'), engine]);
    void engine.then(({ all, signal }) => {
      this.output += `${all}\n`;
      this.#hasReturned = !signal;
      this.#engine = undefined;
    });
  }

  async #killEngine() {
    const engine = this.#engine;
    engine?.kill('SIGKILL');
    return (await engine)?.signal === 'SIGKILL';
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
