import assert from 'node:assert/strict';
import { join } from 'node:path';
import { eventually } from '../rig/index.ts';
import { configFile, useWorkspace } from './workspace.ts';

const TALKER = {
  id: 'talker',
  adapter: join(import.meta.dirname, '../bench/talker.mjs'),
  options: { batches: 1e9, lines: 4, pauseMs: 25 },
};

describe('the keys in a transcript that is streaming', () => {
  const workspace = useWorkspace((sandbox) =>
    sandbox.createRepo(configFile([{ id: 'talk', brief: 'Talk.' }], { ships: [TALKER] })),
  );

  it('goes to the top and stays there on Home, and follows again on End', async () => {
    const { editor } = workspace;
    await editor.inline('talk', 'Run');
    const panel = await editor.open('talk');
    const log = panel.getByRole('log');
    const jump = panel.getByRole('button', { name: 'Jump to Latest' });
    const measure = (name) => log.evaluate((element, name) => element[name], name);
    await eventually(async () => (await measure('scrollTop')) > 1000, 'the view to fill');

    await log.press('Home');
    await eventually(async () => (await measure('scrollTop')) === 0, 'the view to reach the top');
    const height = await measure('scrollHeight');
    await eventually(async () => (await measure('scrollHeight')) > height + 1000, 'more output');
    assert.equal(await measure('scrollTop'), 0);
    assert.ok(await jump.isVisible());

    await log.press('End');
    await jump.waitFor({ state: 'hidden' });
    await editor.inline('talk', 'Stop');
  });
});
