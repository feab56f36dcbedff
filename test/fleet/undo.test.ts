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

    await fleet.ok('discard', 'M', '--undo');
    const back = await fleet.mission('M');
    assert.deepEqual([back.state, back.discarded], ['done', undefined]);
    assert.ok(existsSync(join(back.worktree, 'coverage.txt')));
    await fleet.ok('merge', 'M');
    assert.equal(await changes(fleet, 'main'), 'D\tREADME.md\nA\tby-hand.txt\nA\tfirst.txt');
    assert.equal(fleet.read('first.txt'), 'better\n');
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
