import assert from 'node:assert/strict';
import { expectExit, SHIPS, useRig } from '../fleet/harness.ts';
import { launchEditor } from '../rig/editor/index.ts';
import { hold, write } from '../rig/index.ts';

describe('two windows and a command on one repository', () => {
  const rig = useRig();

  it('agree on the state, and start each mission once, also when the first window goes', async function () {
    this.timeout(300_000);
    const pause = hold();
    const ids = ['A', 'B', 'C'];
    for (const id of ids) rig.model.script(`task <${id}>`, [pause, write(`${id}.txt`, '')]);
    const missions = ids.map((id) => ({ id, brief: `task <${id}>`, depends: id === 'C' ? ['A', 'B'] : [] }));
    const fleet = await rig.fleet({ ships: SHIPS, missions });
    const first = await launchEditor(rig.sandbox, fleet.folder);
    const second = await launchEditor(rig.sandbox, fleet.folder);
    try {
      const running = fleet.start('run');
      await Promise.all([first, second].map((editor) => editor.command('Fleet: Run All')));
      for (const editor of [first, second]) {
        await editor.waitForState('A', 'running');
        await editor.waitForState('B', 'running');
        await editor.waitForState('C', 'queued');
      }
      await first.quit();
      pause.release();
      await expectExit(0, running);
      await second.waitForState('C', 'done');
    } finally {
      await Promise.all([first.quit(), second.quit()]);
    }
    for (const id of ids)
      assert.equal((await fleet.events(id)).filter(({ type }) => type === 'run-started').length, 1);
  });
});
