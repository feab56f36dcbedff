import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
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
