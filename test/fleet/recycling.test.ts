import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expectExit } from './harness.ts';
import { mission, useShellRig } from './shell-rig.ts';

describe('spares and recycling', () => {
  const rig = useShellRig();
  const inHome = (name) => join(rig.sandbox.home, name);
  const setups = () => readFileSync(inHome('setups'), 'utf8').trim().split('\n');
  const inShell = (cwd, script) => execa({ cwd, env: rig.sandbox.env, extendEnv: false })`sh -ec ${script}`;
  const SETUP = 'mkdir -p deps/lib; echo 1 > deps/lib/a; echo "${FLEET_MISSION_ID:-spare}" >> "$HOME/setups"';
  const FILES = {
    '.gitignore': 'deps\n*.log\n.env\n',
    'src/a.txt': 'a\n',
    'src/b.txt': 'b\n',
    'docs/c.txt': 'c\n',
    'lock.txt': '1\n',
  };

  /** All that a mission could learn of a worktree, apart from its path. */
  async function describeWorktree(worktree) {
    const script = `
      find . -path ./.git -prune -o -print | sort | while read -r it; do
        ls -ld "$it" | cut -c1-10; echo "$it"; if [ -f "$it" ]; then cat "$it"; fi
      done
      git ls-files -v; git status --porcelain --ignored; git rev-parse HEAD; git for-each-ref refs/worktree
      git rev-parse --verify --quiet ORIG_HEAD || true`;
    return (await inShell(worktree, script)).stdout;
  }

  /** Runs and merges a mission in a spare, with the pool short of one by the time that it lands. */
  async function mergeFromSpare(lines, worktree = {}) {
    const config = (spares) => ({
      ships: [rig.ship()],
      worktree: { setup: SETUP, setup_inputs: ['lock.txt'], spares, ...worktree },
      missions: [mission('first', 'echo > first.txt'), mission('M', 'echo > work.txt', ...lines)],
    });
    const fleet = await rig.fleet({}, FILES);
    fleet.configure(config(1));
    await fleet.ok('run', 'first').then(rig.quiet);
    await fleet.ok('run', 'M').then(rig.quiet);
    const used = (await fleet.mission('M')).worktree;
    const merge = async (spares) => {
      fleet.configure(config(spares));
      await fleet.ok('merge', 'M').then(rig.quiet);
    };
    return { fleet, used, merge };
  }

  for (const [command, type] of [
    ['merge', 'merged'],
    ['discard', 'discarded'],
  ]) {
    it(`still frees a worktree when the journal ends at the line that says ${type}`, async () => {
      const worktree = { teardown: 'test -e "$HOME/may-go"' };
      const fleet = await rig.fleet({ worktree, missions: [mission('M', 'touch a')] });
      await fleet.ok('run');
      const { worktree: used } = await fleet.mission('M');
      await fleet.ok(command, 'M').then(rig.quiet);
      const journal = '.git/fleet/root/journal.jsonl';
      fleet.write({ [journal]: new RegExp(`^[^]*"type":"${type}".*\n`).exec(fleet.read(journal))[0] });
      writeFileSync(inHome('may-go'), '');
      await fleet.ok('clean');
      assert.ok(!existsSync(used));
    });
  }

  it("leaves no trace of a mission, and keeps what a spare's setup made", async () => {
    const outside = inHome('outside');
    rig.sandbox.write(outside, { sentinel: '' });
    const { fleet, used, merge } = await mergeFromSpare([
      'echo secret > .env; echo noise > src/run.log; mkdir -p empty/folder; mkfifo src/pipe',
      'ln -s "$HOME/outside" link.log; mkdir src/.git; chmod 444 src/a.txt',
      'git update-index --skip-worktree src/b.txt; echo hidden > src/b.txt',
      'chmod 700 docs; echo instructions > ../CLAUDE.md',
      'git update-ref refs/worktree/mine HEAD; git update-ref ORIG_HEAD HEAD',
    ]);
    const before = setups();
    await merge(2);

    assert.deepEqual(setups(), before);
    const fresh = join(rig.sandbox.root, 'fresh');
    await fleet.git('worktree', 'add', '--quiet', '--detach', '--no-checkout', fresh);
    await inShell(fresh, `git checkout --quiet --force --detach main; ${SETUP}`);
    assert.equal(await describeWorktree(used), await describeWorktree(fresh));
    assert.ok(!existsSync(join(used, '../CLAUDE.md')));
    assert.ok(existsSync(join(used, 'work.txt')) && existsSync(join(outside, 'sentinel')));
  });

  for (const [name, line, worktree] of [
    ['changed a file of it', 'echo 2 > deps/lib/a'],
    ['added to it', 'echo > deps/lib/extra'],
    ['removed it', 'rm -r deps'],
    ['changed an input', 'echo 2 > lock.txt'],
    ['has a teardown', 'true', { teardown: 'true' }],
  ]) {
    it(`runs setup again after a mission that ${name}`, async () => {
      const { used, merge } = await mergeFromSpare([line], worktree);
      const before = setups();
      await merge(2);
      assert.deepEqual(setups(), [...before, 'spare']);
      assert.equal(readFileSync(join(used, 'deps/lib/a'), 'utf8'), '1\n');
      assert.ok(!existsSync(join(used, 'deps/lib/extra')));
    });
  }

  it('keeps the setup of a worktree that a mission made, unless that ran on unmerged work', async () => {
    // The spare is held up, so each mission makes a worktree of its own.
    const setup = `until [ -n "$FLEET_MISSION_ID" -o -e "$HOME/go" ]; do sleep 0.05; done
      mkdir -p deps; echo "\${FLEET_MISSION_ID:-spare}" > deps/made-for`;
    const missions = [mission('A', 'echo > a'), { ...mission('B', 'echo > b'), depends: ['A'] }];
    const config = (spares) => ({ worktree: { setup, setup_inputs: ['lock.txt'], spares }, missions });
    const fleet = await rig.fleet(config(1), FILES);
    await fleet.ok('run', 'A', 'B', '--anyway');
    const used = (await fleet.status()).missions.map(({ worktree }) => worktree);
    const madeFor = () => used.map((it) => readFileSync(join(it, 'deps/made-for'), 'utf8').trim());
    assert.deepEqual(madeFor(), ['A', 'B']);

    writeFileSync(inHome('go'), '');
    fleet.configure({ ships: [rig.ship()], ...config(3) });
    await fleet.ok('merge', 'A', 'B').then(rig.quiet);
    assert.deepEqual(madeFor(), ['A', 'spare']);
  });

  it("runs a mission's setup again if it changed git's state of the worktree", async () => {
    const setup = `git update-index --skip-worktree src/a.txt; ${SETUP}`;
    const config = (spares) => ({
      worktree: { setup, setup_inputs: ['lock.txt'], spares },
      missions: [mission('A', 'echo > a')],
    });
    const fleet = await rig.fleet(config(1), FILES);
    await fleet.ok('run').then(rig.quiet);
    const { worktree } = await fleet.mission('A');
    fleet.configure({ ships: [rig.ship()], ...config(2) });
    await fleet.ok('merge', 'A').then(rig.quiet);
    assert.equal((await inShell(worktree, 'git ls-files -v src/a.txt')).stdout, 'S src/a.txt');
  });

  it("makes a spare at low priority, which on Linux is its session's too", async () => {
    const setup = `test -n "$FLEET_MISSION_ID" || { nice; cat /proc/self/autogroup || true; } > "$HOME/nice"`;
    const fleet = await rig.fleet({ worktree: { setup, spares: 1 }, missions: [mission('A', 'echo > a')] });
    await fleet.ok('run').then(rig.quiet);
    const expected = existsSync('/proc/self/autogroup') ? /^1\d\n.* nice 1\d\n$/ : /^1\d\n$/;
    assert.match(readFileSync(inHome('nice'), 'utf8'), expected);
  });

  it('runs a setup again that makes nothing inside the worktree', async () => {
    const { merge } = await mergeFromSpare(['echo used > "$HOME/db-$FLEET_PORT"'], {
      setup: 'echo clean > "$HOME/db-$FLEET_PORT"',
    });
    assert.equal(readFileSync(inHome('db-20020'), 'utf8'), 'used\n');
    await merge(2);
    assert.equal(readFileSync(inHome('db-20020'), 'utf8'), 'clean\n');
  });

  it('keeps what the user saved into a recycled spare out of the next mission, and loses none of it', async () => {
    const { fleet, used, merge } = await mergeFromSpare([]);
    await merge(2);
    rig.sandbox.write(used, { 'README.md': 'from an old tab\n', 'notes.md': 'mine\n' });
    const worktree = { setup: SETUP, setup_inputs: ['lock.txt'], spares: 2 };
    fleet.configure({
      ships: [rig.ship({ slots: 2 })],
      worktree,
      missions: ['X', 'Y'].map((id) => mission(id, 'echo > next.txt')),
    });
    await fleet.ok('run', 'X', 'Y');

    const taker = (await fleet.status()).missions.find((it) => it.worktree === used);
    assert.equal(await fleet.git('diff', '--name-only', 'main', taker.branch), 'next.txt');
    const [ref] = /refs\/[^:]+/.exec(taker.warnings[0]);
    assert.equal(await fleet.git('diff', '--name-only', 'main', ref), 'README.md\nnotes.md');
  });

  it('lets --anyway past a spare whose setup hangs, and clean end it', async () => {
    const setup = 'test -n "$FLEET_MISSION_ID" || sleep 600';
    const missions = [mission('A', 'echo > a'), mission('B', 'echo > b')];
    const fleet = await rig.fleet({ worktree: { setup, spares: 1 }, missions });
    await fleet.ok('run', 'A');
    assert.doesNotMatch(await fleet.ok('run', 'B', '--anyway'), /Waits for a spare/);
    await fleet.ok('clean').then(rig.quiet);
    assert.ok(!existsSync(join(rig.sandbox.fleetHome, 'worktrees/2')));
  });

  it('removes the worktree when there are spares enough', async () => {
    const { used, merge } = await mergeFromSpare([]);
    await merge(1);
    assert.ok(!existsSync(used));
  });

  it("never takes the user's own git folder for the worktree's", async () => {
    const teardown = 'echo "gitdir: $(git rev-parse --git-common-dir)" > link; mv link .git';
    const { fleet, used, merge } = await mergeFromSpare([], { teardown });
    await merge(2);
    assert.ok(!existsSync(used));
    assert.equal(await fleet.git('symbolic-ref', 'HEAD'), 'refs/heads/main');
    assert.equal(await fleet.git('status', '--porcelain'), ' M .fleet/config.yml');
  });

  it('has a mission wait for a spare that is under way, and not set up a second', async () => {
    const setup = `test -n "$FLEET_MISSION_ID" || until [ -e "$HOME/go" ]; do sleep 0.05; done; ${SETUP}`;
    const missions = [mission('A', 'echo > a'), mission('B', 'echo > b')];
    const fleet = await rig.fleet({ worktree: { setup, spares: 1 }, missions }, FILES);
    await fleet.ok('run', 'A');
    const running = fleet.start('run', 'B');
    await fleet.until('B', { state: 'queued', reason: 'Waits for a spare worktree to be set up' });
    writeFileSync(inHome('go'), '');
    await expectExit(0, running);
    assert.deepEqual(setups().slice(0, 2), ['A', 'spare']);
    assert.ok(!setups().includes('B'));
  });
});
