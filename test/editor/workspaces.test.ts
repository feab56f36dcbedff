import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, write } from '../rig/index.ts';
import { configFile, useWorkspace } from './workspace.ts';

describe('a multi-root workspace that starts untrusted', () => {
  const folder = (name: string) => join(workspace.sandbox.root, name);
  const workspace = useWorkspace(
    async (sandbox, model) => {
      model.script('Serve it', [write('server.txt', 'up\n')]);
      const ships = [{ id: 'own', adapter: 'codex', command: join(sandbox.bin, 'own-agent') }];
      sandbox.write(sandbox.bin, {
        'own-agent': `#!/bin/sh\ntouch ${sandbox.root}/started\nexec codex "$@"\n`,
      });
      await sandbox.createRepo(configFile([{ id: 'serve', brief: 'Serve it.' }], { ships }), 'api');
      await sandbox.createRepo(
        configFile([{ id: 'draw', brief: 'Draw it.' }], { worktree: { setup: 'echo No paint; exit 3' } }),
        'web',
      );
      sandbox.write(join(sandbox.root, 'loose'), configFile([{ id: 'stray', brief: 'Wander.' }]));
      const plan = { missions: [], file: 'shared', before: '', after: '' };
      sandbox.write(join(sandbox.root, 'loose'), {
        'fleet-plan.yml': 'verify: touch planted\n',
        'fleet-plan.yml.json': JSON.stringify(plan),
      });
      const folders = ['api', 'web', 'loose'].map((path) => ({ path }));
      sandbox.write(sandbox.root, { 'all.code-workspace': JSON.stringify({ folders }) });
      return join(sandbox.root, 'all.code-workspace');
    },
    { trusted: false },
  );

  // Now and then code-server gives the extension host no folders on the first load of a workspace file.
  before(() =>
    eventually(async () => {
      const { editor } = workspace;
      if (await editor.sidebar.getByRole('button', { name: 'Initialize' }).isVisible()) await editor.reload();
      return editor.row('serve').isVisible();
    }, "the workspace's folders"),
  );

  it('shows each config, and runs nothing', async () => {
    const { editor } = workspace;
    for (const id of ['serve', 'draw', 'stray']) await editor.waitForState(id, 'idle');
    await editor.sidebar.getByText('Restricted Mode').waitFor();
    await editor.command('Fleet: Run');
    await editor.pick('serve');
    await editor.toast('Fleet runs nothing in Restricted Mode').waitFor();
    assert.equal(existsSync(folder('api/.git/fleet')), false);
    assert.equal(existsSync(folder('started')), false);
  });

  it('runs one fleet once the workspace is trusted, and leaves the others', async () => {
    const { editor, sandbox } = workspace;
    await editor.trustWorkspace();
    await editor.sidebar.getByText('Restricted Mode').waitFor({ state: 'hidden' });
    await editor.command('Fleet: Run All');
    await editor.pick('api');
    await editor.waitForState('serve', 'done');
    assert.equal(await sandbox.git(folder('api'), 'show', 'fleet/serve:server.txt'), 'up');
    assert.equal(existsSync(folder('started')), true);
    await editor.waitForState('draw', 'idle');
  });

  it('says what to do about a folder that is no repository', async () => {
    await workspace.editor.row('Cannot run').getByText('git init').waitFor();
  });

  it("accepts no file that only has a plan's name", async () => {
    const { editor } = workspace;
    await editor.openFile(folder('loose/fleet-plan.yml'));
    await editor.page.locator('.editor-actions').getByRole('button', { name: 'Accept Plan' }).click();
    await editor.toast('not a plan that Fleet made').waitFor();
    assert.equal(existsSync(folder('loose/fleet-plan.yml')), true);
  });

  it('shows a failing setup with its output', async () => {
    const { editor } = workspace;
    await editor.inline('web', 'Run All');
    await editor.toast('draw failed').getByRole('button', { name: 'Open draw' }).click();
    await editor.panel.getByRole('alert').getByText(/setup/i).waitFor();
    await editor.panel.locator('.tool .tail', { hasText: 'No paint' }).waitFor();
  });
});
