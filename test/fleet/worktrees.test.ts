import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually, say, shell, write } from '../rig/index.ts';
import { TestFleet, useRig } from './harness.ts';

describe('worktrees and branches', () => {
  const rig = useRig();
  const mission = (id, more = {}) => ({ id, brief: `do it, ${id}`, ...more });
  const quiet = () => eventually(async () => (await rig.sandbox.processes()).length === 0);
  beforeEach(() => rig.model.script('do it', [write('work.txt', 'work\n')]));

  it('uses a spare without setting it up again, until an input of setup changes', async () => {
    const setup = 'echo "for $FLEET_MISSION_ID at $FLEET_PORT" >> "$HOME/setups"; date > ignored/made.txt';
    const worktree = { setup, setup_inputs: ['deps.txt'], spares: 1 };
    const files = { 'deps.txt': '1\n', 'ignored/.gitignore': '*.txt\n' };
    const fleet = await rig.fleet({ worktree, missions: ['A', 'B', 'C'].map((id) => mission(id)) }, files);
    const setups = () => readFileSync(join(rig.sandbox.home, 'setups'), 'utf8');
    await fleet.ok('status');
    assert.ok(!existsSync(join(rig.sandbox.fleetHome, 'worktrees')));

    await fleet.ok('run', 'A');
    await quiet();
    assert.equal(setups(), 'for A at 20010\nfor  at 20020\n');
    await fleet.commit({ 'other.txt': 'new\n' });
    await fleet.ok('run', 'B');
    await quiet();
    assert.ok((await fleet.files('fleet/B')).includes('other.txt'));
    await fleet.commit({ 'deps.txt': '2\n' });
    await fleet.ok('run', 'C');
    assert.deepEqual(setups().match(/for \w at \d+/g), ['for A at 20010', 'for C at 20030']);
  });

  it('commits neither what setup left nor what was copied in, whatever .gitignore says', async () => {
    rig.model.script('unhide', [shell('cat apps/web/.env.local > seen.txt; rm .gitignore')]);
    const fleet = await rig.fleet(
      {
        worktree: { setup: 'test -f .env && date > setup.log' },
        allow: ['cat *', 'rm *'],
        missions: [{ id: 'M1', brief: 'unhide' }],
      },
      { '.gitignore': '.env*\n*.key\n', '.worktreeinclude': '.env*\n' },
    );
    fleet.write({ '.env': 'A=1\n', 'apps/web/.env.local': 'B=2\n', 'not-listed.key': '' });
    await fleet.ok('run', '--unattended');
    assert.equal(await fleet.git('diff', '--name-status', 'main', 'fleet/M1'), 'D\t.gitignore\nA\tseen.txt');
    assert.equal(await fleet.git('show', 'fleet/M1:seen.txt'), 'B=2');
    assert.ok(!existsSync(join((await fleet.mission('M1')).worktree, 'not-listed.key')));
  });

  it("commits through the user's hooks, and gives a refusal to the agent", async () => {
    rig.model.script('start with feat', [say('feat: add work')]);
    const fleet = await rig.fleet({ missions: [mission('M1')] }, { '.gitignore': '.hooks\n' });
    fleet.write({
      '.hooks/commit-msg': '#!/bin/sh\ngrep -q ^feat: "$1" || { echo start with feat; exit 1; }\n',
    });
    await fleet.git('config', 'core.hooksPath', '.hooks');
    await fleet.ok('run');
    assert.equal(await fleet.git('log', '--format=%s', 'main..fleet/M1'), 'feat: add work');
  });

  it('continues a named branch, picks a free default name, and refuses a branch in use', async () => {
    const fleet = await rig.fleet({
      missions: [
        mission('named', { branch: 'feature/x' }),
        mission('taken'),
        mission('busy', { branch: 'main' }),
        mission('名 前..x'),
      ],
    });
    await fleet.git('switch', '--quiet', '--create', 'feature/x');
    await fleet.commit({ 'earlier.txt': 'e\n' });
    await fleet.git('branch', 'fleet/taken');
    await fleet.git('switch', '--quiet', 'main');
    await fleet.commit({ 'later.txt': 'l\n' });
    const untouched = await fleet.git('rev-parse', 'fleet/taken', 'main');
    await fleet.fails(1, 'run');

    const [named, taken, busy, odd] = (await fleet.status()).missions;
    assert.deepEqual(
      (await fleet.files(named.branch)).filter((path) => path.endsWith('.txt')),
      ['earlier.txt', 'later.txt', 'work.txt'],
    );
    assert.deepEqual([taken.branch, odd.branch], ['fleet/taken-2', 'fleet/名-前-x']);
    assert.match(busy.reason, /is its target too/);
    assert.equal(await fleet.git('rev-parse', 'fleet/taken', 'main'), untouched);
    await fleet.ok('discard', 'named');
    await fleet.git('rev-parse', '--verify', 'feature/x');
  });

  it("works in the fleet's subfolder, and answers from inside a worktree", async () => {
    const fleet = await rig.fleet(
      { worktree: { setup: 'test -f app.txt' }, verify: 'test -f app.txt', missions: [mission('M1')] },
      { 'packages/app/app.txt': '' },
      'packages/app',
    );
    await fleet.ok('run');
    assert.ok((await fleet.files('fleet/M1')).includes('packages/app/work.txt'));
    const inside = new TestFleet(rig.sandbox, (await fleet.mission('M1')).worktree);
    assert.equal((await inside.mission('M1')).state, 'done');
  });

  it('makes a worktree again that was deleted by hand, with its uncommitted work', async () => {
    rig.model.script('go on', [say('feat: all done')]);
    const fleet = await rig.fleet({ verify: { retries: 0 }, missions: [mission('M1')] });
    fleet.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho not today; exit 1\n' });
    assert.match(await fleet.fails(1, 'run'), /hook refused the commit: not today/);
    rmSync(join(fleet.folder, '.git/hooks/pre-commit'));
    rmSync(dirname((await fleet.mission('M1')).worktree), { recursive: true });
    await fleet.ok('resume', 'M1', 'go on');
    assert.equal(await fleet.git('show', 'fleet/M1:work.txt'), 'work');
  });

  it("drops no prerequisite's work when git could not finish merging it in", async () => {
    for (const id of ['L', 'R']) rig.model.script(`side ${id}`, [write(`${id}.txt`, '')]);
    const missions = [
      { id: 'L', brief: 'side L' },
      { id: 'R', brief: 'side R' },
      mission('J', { depends: ['L', 'R'], branch: 'joined' }),
    ];
    const fleet = await rig.fleet({ missions });
    await fleet.ok('run', 'L', 'R');
    // Work is merged into a branch that exists by way of its worktree.
    await fleet.git('branch', 'joined', 'fleet/L');
    fleet.write({
      '.git/hooks/post-checkout': '#!/bin/sh\ntouch "$(git rev-parse --git-path index.lock)"\n',
    });
    assert.match(await fleet.fails(1, 'run'), /git merge failed/);
    await fleet.ok('run');
    assert.equal(await fleet.git('diff', '--name-only', 'main', 'joined'), 'L.txt\nR.txt\nwork.txt');
  });

  it('discards a mission, keeps its work under a ref, and flags its dependant', async () => {
    rig.model.script('build on it', [write('more.txt', 'more\n')]);
    const fleet = await rig.fleet({
      worktree: { teardown: 'touch "$HOME/torn-down"' },
      missions: [mission('A'), { id: 'B', brief: 'build on it', depends: 'A' }],
    });
    await fleet.ok('run');
    const { worktree } = await fleet.mission('A');
    rig.sandbox.write(worktree, { 'by-hand.txt': 'mine\n' });
    const { ref } = JSON.parse(await fleet.ok('discard', 'A', '--json'));
    await quiet();
    assert.equal(await fleet.git('diff', '--name-only', 'main', ref), 'by-hand.txt\nwork.txt');
    assert.deepEqual([existsSync(worktree), existsSync(join(rig.sandbox.home, 'torn-down'))], [false, true]);
    assert.doesNotMatch(await fleet.git('worktree', 'list'), /prunable/);
    assert.deepEqual((await fleet.mission('B')).warnings, [
      'It builds on A, which has been discarded since.',
    ]);
  });

  it('keeps a discarded worktree that holds a repository of its own', async () => {
    const fleet = await rig.fleet({ missions: [mission('M1')] });
    await fleet.ok('run');
    const { worktree } = await fleet.mission('M1');
    rig.sandbox.write(worktree, { 'inner/only-here.txt': '' });
    await rig.sandbox.git(join(worktree, 'inner'), 'init', '--quiet');
    await fleet.ok('discard', 'M1');
    await quiet();
    assert.ok(existsSync(join(worktree, 'inner/only-here.txt')));
  });
});
