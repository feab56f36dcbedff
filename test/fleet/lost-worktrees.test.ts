import assert from 'node:assert/strict';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { TestFleet } from './harness.ts';
import { commands, mission, useShellRig } from './shell-rig.ts';

describe('a mission that lost its worktree', () => {
  const rig = useShellRig();
  const changes = (fleet, branch) => fleet.git('diff', '--name-status', 'start', branch);

  async function finished(config = {}) {
    const fleet = await rig.fleet({ ...config, missions: [mission('M', 'echo 1 > first.txt')] });
    await fleet.git('tag', 'start');
    await fleet.ok('run').then(rig.quiet);
    return { fleet, worktree: (await fleet.mission('M')).worktree };
  }

  it('merges the edits made by hand after an undone discard, and not what verify left', async () => {
    const { fleet, worktree } = await finished({ verify: 'echo 90% > coverage.txt' });
    rig.sandbox.write(worktree, { 'by-hand.txt': 'mine\n', 'first.txt': 'better\n' });
    rmSync(join(worktree, 'README.md'));
    await fleet.ok('discard', 'M').then(rig.quiet);
    assert.deepEqual([existsSync(worktree), (await fleet.mission('M')).discarded], [false, true]);

    assert.match(await fleet.ok('discard', 'M', '--undo'), /Your edits return/);
    assert.match(await fleet.fails(1, 'merge', 'M'), /M is queued/);
    await fleet.ok('run');
    await fleet.ok('merge', 'M');
    assert.equal(await changes(fleet, 'main'), 'D\tREADME.md\nA\tby-hand.txt\nA\tfirst.txt');
    assert.equal(fleet.read('first.txt'), 'better\n');
  });

  it('keeps the edits through a restore that fails half-way', async () => {
    const { fleet, worktree } = await finished();
    rig.sandbox.write(worktree, { 'by-hand.big': 'mine\n' });
    await fleet.ok('discard', 'M').then(rig.quiet);
    await fleet.ok('discard', 'M', '--undo');
    fleet.write({ '.git/info/attributes': '*.big filter=offline\n' });
    await fleet.git('config', 'filter.offline.required', 'true');
    await fleet.git('config', 'filter.offline.smudge', 'false');
    await fleet.fails(1, 'run');

    await fleet.git('config', '--remove-section', 'filter.offline');
    await fleet.ok('resume', 'M', commands('true'));
    assert.equal(await fleet.git('show', 'fleet/M:by-hand.big'), 'mine');
  });

  it('keeps newer saved work when an older worktree is removed at last', async () => {
    const { fleet } = await finished({
      verify: 'echo 90% > coverage.txt',
      worktree: { teardown: 'test -e "$HOME/may-go"' },
    });
    await fleet.ok('discard', 'M').then(rig.quiet);
    rig.sandbox.write(rig.sandbox.home, { 'may-go': '' });
    await fleet.ok('discard', 'M', '--undo');
    await fleet.ok('resume', 'M', commands('true'));
    rig.sandbox.write((await fleet.mission('M')).worktree, { 'by-hand.txt': 'mine\n' });
    const { ref } = JSON.parse(await fleet.ok('discard', 'M', '--json'));
    await rig.quiet();
    await fleet.ok('clean');
    assert.equal((await fleet.git('worktree', 'list')).split('\n').length, 1);
    assert.equal(await fleet.git('show', `${ref}:by-hand.txt`), 'mine');
  });

  it('still merges no copied file that its agent committed', async () => {
    const leak = mission('M', 'git add -f .env', 'git commit -qm Oops');
    const fleet = await rig.fleet(
      { missions: [leak] },
      { '.gitignore': '.env\n', '.worktreeinclude': '.env\n' },
    );
    fleet.write({ '.env': 'KEY=made-up\n' });
    await fleet.ok('run');
    await fleet.ok('discard', 'M').then(rig.quiet);
    await fleet.ok('discard', 'M', '--undo');
    assert.match(await fleet.fails(1, 'merge', 'M'), /hold files that .worktreeinclude copied in: .env/);
  });

  it('takes up a conflict where it stood', async () => {
    const files = { 'both.txt': 'base\n', 'gone.txt': 'base\n' };
    const fleet = await rig.fleet({ missions: [mission('M', 'echo mine | tee both.txt gone.txt')] }, files);
    await fleet.ok('run');
    await fleet.git('rm', '--quiet', 'gone.txt');
    await fleet.git('commit', '--quiet', '--message', 'Remove it');
    await fleet.commit({ 'both.txt': 'theirs\n', 'other.txt': 'new\n' });
    await fleet.start('update', 'M', '--by-hand');
    const { worktree } = await fleet.mission('M');
    rig.sandbox.write(worktree, { 'both.txt': 'resolved\n' });
    rmSync(join(worktree, 'gone.txt'));
    await fleet.ok('discard', 'M').then(rig.quiet);
    await fleet.ok('discard', 'M', '--undo');
    await fleet.ok('resume', 'M');
    await fleet.ok('merge', 'M');
    assert.deepEqual([fleet.read('both.txt'), fleet.read('other.txt')], ['resolved\n', 'new\n']);
    assert.ok(!(await fleet.files('main')).includes('gone.txt'));
  });

  it('keeps its own work, and only that, once the dock has taken its path', async () => {
    const fleet = await rig.fleet({
      verify: 'echo 90% > coverage.txt',
      missions: [mission('M', 'test -e m.txt || { touch m.txt; exit 1; }'), mission('N', 'touch n.txt')],
    });
    await fleet.git('tag', 'start');
    await fleet.fails(1, 'run').then(rig.quiet);
    await fleet.commit({ 'user.txt': '' });
    const { worktree } = await fleet.mission('M');
    rmSync(dirname(worktree), { recursive: true });
    await fleet.ok('merge', 'N').then(rig.quiet);
    assert.ok(existsSync(join(worktree, 'coverage.txt')), 'the dock is there');
    await fleet.ok('discard', 'M');
    await fleet.ok('discard', 'M', '--undo');
    await fleet.ok('resume', 'M');
    assert.equal(await changes(fleet, 'fleet/M'), 'A\tm.txt');
  });

  it("leaves alone another repository's mission that has taken its path", async () => {
    const { fleet, worktree } = await finished();
    const twin = new TestFleet(rig.sandbox, join(rig.sandbox.root, 'elsewhere', basename(fleet.folder)));
    await fleet.git('clone', '--quiet', '.', twin.folder);
    twin.configure({ ships: [rig.ship()], missions: [mission('M', 'touch half.txt', 'exit 1')] });
    rmSync(dirname(worktree), { recursive: true });
    await twin.fails(1, 'run');
    assert.equal((await twin.mission('M')).worktree, worktree);

    assert.match(await fleet.fails(1, 'takeover', 'M'), /The worktree of M is gone/);
    await fleet.ok('resume', 'M', commands('cp first.txt second.txt'));
    await fleet.ok('merge', 'M');
    assert.equal(await changes(fleet, 'main'), 'A\tfirst.txt\nA\tsecond.txt');
    assert.equal(await rig.sandbox.git(worktree, 'status', '--short', '--branch'), '## fleet/M\n?? half.txt');
  });

  for (const [what, happen] of Object.entries({
    'its repository was renamed': async ({ fleet }) => {
      const renamed = new TestFleet(rig.sandbox, `${fleet.folder}-renamed`);
      renameSync(fleet.folder, renamed.folder);
      await renamed.git('worktree', 'repair');
      return renamed;
    },
    'its disk was away for a while': async ({ fleet }) => {
      const all = join(rig.sandbox.fleetHome, 'worktrees');
      renameSync(all, `${all}-away`);
      await fleet.ok('status');
      renameSync(`${all}-away`, all);
      return fleet;
    },
  })) {
    it(`is not taken for one after ${what}`, async () => {
      const { fleet, worktree } = await finished();
      rig.sandbox.write(worktree, { 'by-hand.txt': 'mine\n' });
      const after = await happen({ fleet });
      await after.ok('merge', 'M');
      assert.equal(after.read('by-hand.txt'), 'mine\n');
    });
  }

  it('warns of no saved work that a later run has committed', async () => {
    const fleet = await rig.fleet({
      missions: [mission('M', 'test -e one.txt || { touch one.txt; exit 1; }')],
    });
    await fleet.fails(1, 'run');
    await fleet.ok('run');
    rmSync((await fleet.mission('M')).worktree, { recursive: true });
    await fleet.ok('resume', 'M', commands('true'));
    assert.equal((await fleet.mission('M')).warnings, undefined);
  });

  it('names the saved work that no longer fits its branch', async () => {
    const fleet = await rig.fleet({
      missions: [mission('M', 'test -e one.txt || { touch one.txt two.txt; exit 1; }')],
    });
    await fleet.fails(1, 'run');
    const { worktree } = await fleet.mission('M');
    await rig.sandbox.git(worktree, 'add', 'one.txt');
    await rig.sandbox.git(worktree, 'commit', '--quiet', '--message', 'One');
    rmSync(worktree, { recursive: true });
    const [ref] = /refs\/\S+(?=\.)/.exec(await fleet.ok('resume', 'M'));
    assert.ok((await fleet.files(ref)).includes('two.txt'));
  });

  for (const [how, lose] of Object.entries({
    'an undone discard': async ({ fleet }) => {
      await fleet.ok('discard', 'M').then(rig.quiet);
      await fleet.ok('discard', 'M', '--undo');
    },
    'its whole folder was deleted': ({ worktree }) => rmSync(dirname(worktree), { recursive: true }),
  })) {
    it(`resumes on its own work after ${how}, although a spare is ready`, async () => {
      const { fleet, worktree } = await finished({ worktree: { spares: 1 } });
      await lose({ fleet, worktree });
      await fleet.ok('resume', 'M', commands('cp first.txt second.txt'));
      assert.equal(await changes(fleet, 'fleet/M'), 'A\tfirst.txt\nA\tsecond.txt');
    });
  }
});
