import assert from 'node:assert/strict';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, hold, write } from '../rig/index.ts';
import { expectExit, SHIPS, TestFleet, useRig } from './harness.ts';

const CHAIN = [
  { id: 'A', brief: 'first part' },
  { id: 'B', brief: 'second part', depends: 'A' },
];

describe('an agent that cannot work', () => {
  const rig = useRig({ installed: ['codex'], signedIn: [] });

  it('fails its missions with what to do about it', async () => {
    const fleet = await rig.fleet({
      ships: SHIPS,
      missions: SHIPS.map(({ id }) => ({ id, brief: 'do it', agent: id })),
    });
    await fleet.fails(1, 'run');
    const [claude, codex] = (await fleet.status()).missions;
    assert.match(claude.reason, /npm install -g @anthropic-ai\/claude-code/);
    assert.match(codex.reason, /codex login/);
  });
});

describe('one agent missing of two', () => {
  const rig = useRig({ installed: ['codex'] });

  it('sends the missions to the other', async () => {
    rig.model.script('do it', [write('a.txt', 'a\n')]);
    const fleet = await rig.fleet({ ships: SHIPS, missions: [{ id: 'M1', brief: 'do it' }] });
    await fleet.ok('run');
    assert.equal((await fleet.mission('M1')).ship, 'codex');
    assert.doesNotMatch(rig.model.requests[0].userText, /Another conversation/);
  });
});

describe('a fleet under faults', () => {
  const rig = useRig();

  async function startChain() {
    const pause = hold();
    rig.model.script('first part', [write('early.txt', 'early\n'), pause, write('a.txt', 'a\n')]);
    rig.model.script('second part', [write('b.txt', 'b\n')]);
    const fleet = await rig.fleet({ missions: CHAIN });
    const running = fleet.start('run');
    await pause.reached;
    return { fleet, running, pause };
  }
  const runsOf = async (fleet, id) =>
    (await fleet.events(id)).filter(({ type }) => type === 'run-started').length;

  it('says what to do without a repository, a commit, a config or such a mission', async () => {
    const fleet = new TestFleet(rig.sandbox, join(rig.sandbox.root, 'plain'));
    fleet.configure({ missions: CHAIN });
    assert.match(await fleet.fails(2, 'run'), /not in a git repository\. Run "git init"/);
    await fleet.git('init', '--quiet');
    assert.match(await fleet.fails(2, 'run'), /no commit.*Make a first commit/);
    await fleet.commit({ 'a.txt': '' });
    assert.match(await fleet.fails(2, 'run', 'a'), /no mission "a"\. Did you mean/);
    assert.match(JSON.parse((await fleet.start('launch', '--json')).stdout).error, /unknown command/);
    assert.match(await fleet.fails(2, 'new', 'add', 'a', '--json', 'flag'), /goes in quotes/);
    rmSync(join(fleet.folder, '.fleet'), { recursive: true });
    assert.match(JSON.parse((await fleet.start('status', '--json')).stdout).error, /fleet init/);
  });

  it('shows a failing setup, and picks up a fix that is committed afterwards', async () => {
    rig.model.script('first part', [write('a.txt', 'a\n')]);
    const fleet = await rig.fleet(
      { worktree: { setup: 'sh setup.sh' }, missions: [CHAIN[0]] },
      { 'setup.sh': 'echo no such package >&2; exit 7' },
    );
    assert.match(
      await fleet.fails(1, 'run'),
      /Setup "sh setup\.sh" failed with exit code 7 \(no such package\)/,
    );
    assert.deepEqual(rig.model.requests, []);
    await fleet.commit({ 'setup.sh': 'true' });
    await fleet.ok('run');
  });

  it('keeps a run going when the engine is killed, and starts nothing from a short command', async () => {
    const { fleet, running, pause } = await startChain();
    running.kill('SIGKILL');
    await running;
    appendFileSync(join(fleet.folder, '.git/fleet/root/journal.jsonl'), '{"at":1,"type":"run-en');
    assert.equal((await fleet.mission('A')).state, 'running');
    pause.release();
    await fleet.until('A', { state: 'done' });
    await fleet.fails(2, 'run', 'typo');
    assert.equal((await fleet.mission('B')).state, 'queued');
    await fleet.ok('run');
    assert.equal(await runsOf(fleet, 'A'), 1);
  });

  it('starts each mission once with two commands, and goes on when the first is killed', async () => {
    const { fleet, running, pause } = await startChain();
    const second = fleet.start('run');
    await new Promise((resolve) => second.stdout.once('data', resolve));
    running.kill('SIGKILL');
    pause.release();
    await expectExit(0, second);
    assert.deepEqual([await runsOf(fleet, 'A'), await runsOf(fleet, 'B')], [1, 1]);
  });

  it('ends the agent of a runner that died, and resumes with no edit lost', async () => {
    const { fleet, running, pause } = await startChain();
    // A probe of the agent is the engine's, and no part of the run.
    const before = await eventually(async () => {
      const all = await rig.sandbox.processes();
      return !all.some(({ command }) => command.includes('probe.js')) && all;
    }, 'the probe to end');
    await fleet.kill(/runner\.js/);
    await eventually(async () => (await runsOf(fleet, 'A')) === 2);
    const survivors = (await rig.sandbox.processes()).filter(({ pid }) =>
      before.some((it) => it.pid === pid),
    );
    assert.deepEqual(
      survivors.map(({ pid }) => pid),
      [running.pid],
      JSON.stringify(survivors),
    );
    pause.release();
    await expectExit(0, running);
    assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/B'), 'a.txt\nb.txt\nearly.txt');
  });

  it('flags a silent agent, and ends a run that takes too long', async () => {
    rig.model.script('first part', [hold()]);
    const fleet = await rig.fleet({ missions: [CHAIN[0]], execution: { stall_threshold_min: 0.01 } });
    const running = fleet.start('run');
    await fleet.until('A', { warnings: ['It has been silent for longer than stall_threshold_min.'] });
    running.kill('SIGINT');
    await running;
    fleet.configure({ missions: [CHAIN[0]], resources: { mission_timeout_min: 0.02 } });
    assert.match(await fleet.fails(1, 'run'), /ran past mission_timeout_min/);
    assert.deepEqual(await rig.sandbox.processes(), []);
  });

  it('leaves a journal from a newer version untouched', async () => {
    const fleet = await rig.fleet({ missions: CHAIN });
    fleet.write({ '.git/fleet/root/journal.jsonl': '{"format":99}\n' });
    assert.match(await fleet.fails(1, 'run'), /newer Fleet/);
    assert.equal(fleet.read('.git/fleet/root/journal.jsonl'), '{"format":99}\n');
  });
});
