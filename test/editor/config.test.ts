import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { checkout } from '../rig/editor/vsix.ts';
import { eventually, hold, write } from '../rig/index.ts';
import { useWorkspace } from './workspace.ts';

const CONFIG = `ships:
  - id: codex
    adapter: codex
  - id: claude-code
    adapter: claude-code
missions:
  - id: lens
    brief: Run from the config.
`;

describe('setting a fleet up in the editor', () => {
  const workspace = useWorkspace((sandbox) =>
    sandbox.createRepo({ 'cart.js': 'export const total = 1 + 1;\n', 'broken.json': '{ "a": }\n' }),
  );
  const config = (name = 'config.yml') => join(workspace.path, '.fleet', name);
  const read = (name?: string) => parse(readFileSync(config(name), 'utf8'));

  it('initializes from the welcome view, with the agents that it finds', async () => {
    const { editor } = workspace;
    await editor.sidebar.getByRole('button', { name: 'Initialize' }).click();
    await editor.activeTab.getByText('config.yml').waitFor();
    await editor.row('claude-code').waitFor();
    await editor.row('codex').waitFor();
    assert.equal(read().ships.length, 2);
  });

  it('runs a new mission with the selection, an image, a ship and a model', async () => {
    const { editor, model, path, sandbox } = workspace;
    model.script('Explain this sum', [write('answer.txt', 'Two\n')]);
    sandbox.write(path, { 'draft.txt': 'Not committed\n' });
    await editor.openFile(join(path, 'cart.js'));
    await editor.page.keyboard.press('ControlOrMeta+A');
    await editor.command('Fleet: New Mission');

    const { panel, page } = editor;
    const brief = panel.getByRole('textbox', { name: 'Brief' });
    await panel.getByText('cart.js:1').waitFor();
    await panel.getByText('Starts from main').waitFor();
    await panel.getByText('uncommitted changes are not included').waitFor();
    await page.keyboard.type('Explain this sum');
    await page.keyboard.press('Shift+Enter');
    await page.keyboard.type('in words: #1');
    await brief.evaluate(
      (box, bytes) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([new Uint8Array(bytes)], 'shot.png', { type: 'image/png' }));
        box.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
      },
      [...readFileSync(join(checkout, 'media/icon.png'))],
    );
    await panel.getByText('Pasted image').waitFor();
    await panel.getByRole('combobox', { name: 'Ship' }).selectOption('codex');
    const [chosen] = await panel.getByRole('combobox', { name: 'Model' }).selectOption({ index: 2 });
    await brief.press('Enter');

    const request = await model.received('Explain this sum\nin words: #1');
    assert.deepEqual([request.vendor, request.model], ['codex', chosen]);
    assert.match(request.userText, /`cart\.js:1`:\n```\nexport const total = 1 \+ 1;/);
    assert.match(request.body, /data:image\/png/);
    const [{ id }] = read('config.local.yml').missions;
    await editor.activeTab.getByText(id).waitFor();
    await editor.waitForState(id, 'done');
    assert.equal(await sandbox.git(path, 'show', `fleet/${id}:answer.txt`), 'Two');
  });

  it('makes a mission of a problem and a file, and moves it to the shared config', async () => {
    const { editor, model, path } = workspace;
    model.script('Value expected', [write('fixed.json', '{}\n')]);
    await editor.openFile(join(path, 'broken.json'));
    await editor.page.locator('.squiggly-error').waitFor();
    await editor.command('Go to Next Problem (Error, Warning, Info)');
    await editor.page.keyboard.press('ControlOrMeta+.');
    await editor.page.locator('.action-widget').getByText('Fix in a New Fleet Mission').waitFor();
    await editor.page.keyboard.press('Enter');
    await editor.panel.getByRole('button', { name: 'Remove Value expected' }).click();

    await editor.panel.getByRole('button', { name: 'Attach Files or Images' }).click();
    await editor.pick('cart.js');
    await editor.panel.getByRole('button', { name: 'Remove cart.js' }).waitFor();
    await editor.panel.getByRole('button', { name: 'Attach Problems' }).click();
    await editor.pick('Value expected');
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await editor.panel.getByRole('button', { name: 'Run', exact: true }).click();
    const { userText } = await model.received('`broken.json:1`: Value expected');
    assert.match(userText, /See `cart\.js`/);

    const { id } = read('config.local.yml').missions[1];
    await editor.waitForState(id, 'done');
    await editor.contextMenu(id, 'Move to Shared Config');
    await eventually(() => read().missions[0].id === id && read('config.local.yml').missions.length === 1);
  });

  it('runs, opens and stops a mission from CodeLens', async () => {
    const { editor, model, sandbox, path } = workspace;
    const working = hold();
    model.script('Run from the config', [working]);
    sandbox.write(path, { '.fleet/config.yml': CONFIG });
    await editor.waitForState('lens', 'idle');
    await editor.command('Fleet: Open Config');

    const lens = (title: string) =>
      editor.page.locator('.codelens-decoration').getByText(title, { exact: true });
    await lens('Run').click();
    await working.reached;
    await lens('Working').waitFor();
    await lens('Stop').click();
    await lens('Stopped').waitFor();
    working.release();
    await lens('Open').click();
    await editor.panel.getByRole('heading', { level: 1, name: 'lens' }).waitFor();
  });

  it('marks a mistake at its line as it is typed, and keeps the last good config once it is saved', async () => {
    const { editor } = workspace;
    const { keyboard } = editor.page;
    await editor.openFile(config());
    await keyboard.press('ControlOrMeta+End');
    await keyboard.insertText('polcy: {}');
    await editor.command('Problems: Focus on Problems View');
    const problem = editor.page.locator('.markers-panel').getByRole('treeitem', { name: /polcy/ });
    assert.match(await problem.innerText(), /policy[^]*Fleet[^]*Ln 9, Col 1/);

    await editor.command('File: Save All');
    await editor.row('Config error').getByText('Line 9').waitFor();
    await editor.waitForState('lens', 'stopped');

    workspace.sandbox.write(workspace.path, { '.fleet/config.yml': CONFIG });
    await problem.waitFor({ state: 'detached' });
    await editor.row('Config error').waitFor({ state: 'detached' });
  });

  it('asks before wider permissions take effect', async () => {
    const { editor, sandbox, path } = workspace;
    sandbox.write(path, {
      '.fleet/config.yml': CONFIG.replace('missions:', '    permissions: full\nmissions:'),
    });
    await editor.toast('once you accept it').waitFor();
    await editor.row('Review config changes').click();
    await editor.dialog.getByText(/full/).waitFor();
    await editor.dialog.getByRole('button', { name: 'Accept' }).click();
    await editor.row('Review config changes').waitFor({ state: 'detached' });
  });
});
