import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { eventually, hold, say, write } from '../rig/index.ts';
import { configFile, useWorkspace } from './workspace.ts';

const PLAN = [
  { id: 'schema', brief: 'Add the orders table.' },
  { id: 'api', brief: 'Serve the orders.', depends: ['schema'] },
  { id: 'admin', brief: 'List the orders for staff.', depends: ['schema'] },
  { id: 'docs', brief: 'Describe the orders.', depends: ['schema', 'api', 'admin'] },
];
const HOSTILE = '[Click](https://example.com) ![](https://example.com/a.png) <b>bold</b>';

const answerWith = (missions: object[]) => say(`\`\`\`json\n${JSON.stringify({ missions })}\n\`\`\``);

describe('plans, the graph, races and tidying up in the editor', () => {
  const stuck = hold();
  const stranded = hold();
  const schemaEnd = hold();

  const workspace = useWorkspace((sandbox, model) => {
    model.script('Plan: Think for ever', [stuck]);
    model.script('Plan: Outlive the window', [stranded]);
    model.script('Plan: Add tests where', [answerWith([{ id: 'unwanted', brief: 'Add tests.' }])]);
    model.script('Plan: Take orders', [answerWith(PLAN)]);
    model.script('Add the orders table', [write('orders.sql', 'orders\n'), schemaEnd, say(HOSTILE)]);
    model.script('Write a greeting', ({ vendor }) =>
      vendor === 'codex'
        ? [write('greeting.txt', 'Hello\nfrom codex\n'), say('Greeted in two lines.')]
        : [write('greeting.txt', 'Hello\n'), write('broken', 'yes\n'), say('Greeted in one line.')],
    );
    const missions = [{ id: 'greet', brief: 'Write a greeting.' }];
    return sandbox.createRepo(configFile(missions, { verify: { command: 'test ! -e broken', retries: 0 } }));
  });

  const configured = (): { id: string; brief: string }[] =>
    parse(readFileSync(join(workspace.path, '.fleet/config.yml'), 'utf8')).missions;
  const draft = () => workspace.editor.page.locator('.monaco-diff-editor .editor.modified');
  const titleButton = (name: string) =>
    workspace.editor.page.locator('.editor-actions').getByRole('button', { name });
  const quickPick = () => workspace.editor.page.locator('.quick-input-widget');
  const choice = (text: string) => quickPick().locator('.monaco-list-row', { hasText: text });
  const node = (name: string | RegExp) => workspace.editor.panel.getByRole('button', { name });

  it('lets the user watch the planner, and leaves nothing behind when it is cancelled', async () => {
    const { editor, sandbox, path } = workspace;
    await editor.command('Fleet: Plan');
    await editor.answer('Plan', 'Think for ever');
    await stuck.reached;
    await editor.toast('Planning').getByRole('link', { name: 'Watch' }).click();
    await editor.panel.getByText('Plan: Think for ever').waitFor();

    await editor.toast('Planning').getByRole('button', { name: 'Cancel' }).click();
    await editor.activeTab.waitFor({ state: 'detached' });
    assert.equal(await sandbox.git(path, 'branch', '--list', 'fleet/*'), '');
    assert.equal(await editor.toast(/planner/).count(), 0);
  });

  it('dismisses a planner that a reload has left with no owner', async () => {
    const { editor, sandbox, path } = workspace;
    const branches = () => sandbox.git(path, 'branch', '--list', 'fleet/*');
    await editor.command('Fleet: Plan');
    await editor.answer('Plan', 'Outlive the window');
    await stranded.reached;
    assert.match(await branches(), /planner-/);

    await editor.reload();
    await eventually(async () => (await branches()) === '', "the planner's branch to go");
    await editor.sidebar.getByRole('treeitem', { name: /planner-/ }).waitFor({ state: 'detached' });
  });

  it('plans from a template, and writes nothing when the plan is rejected', async () => {
    const { editor, sandbox, path } = workspace;
    await editor.command('Fleet: Plan');
    await editor.pick('Test coverage');
    await draft().getByText('unwanted').waitFor();
    await editor.toast('The plan is ready').getByRole('button', { name: 'Reject' }).click();
    await draft().waitFor({ state: 'detached' });
    assert.equal(await sandbox.git(path, 'status', '--porcelain'), '');
  });

  it('keeps a plan through a reload, refuses a bad edit and accepts a good one', async () => {
    const { editor } = workspace;
    const { keyboard } = editor.page;
    await editor.command('Fleet: Plan');
    await editor.answer('Plan', 'Take orders');
    await editor.toast('The plan is ready').waitFor();
    await editor.reload();

    // A window that is still being restored may take the focus away.
    await eventually(async () => {
      await draft().getByText('Describe the orders.').click();
      await keyboard.press('End');
      await keyboard.insertText(' Then: this');
      await draft().getByText('Then: this').waitFor({ timeout: 10_000 });
      return true;
    }, 'the edit to show');
    await titleButton('Accept Plan').click();
    await editor.toast(/config\.yml:\d+/).waitFor();
    assert.equal(configured().length, 1);

    await draft().getByText('Describe the orders.').click();
    await keyboard.press('End');
    for (let left = ': this'.length; left > 0; left--) await keyboard.press('Backspace');
    await titleButton('Accept Plan').click();
    await editor.toast('Added schema, api, admin, docs.').waitFor();
    assert.deepEqual(configured().slice(1), [
      ...PLAN.slice(0, 3),
      { ...PLAN[3], brief: 'Describe the orders. Then' },
    ]);
  });

  it('draws the graph with live states, and opens a mission from the keyboard', async () => {
    const { editor } = workspace;
    await editor.toast('Added schema').getByRole('button', { name: 'Show Graph' }).click();
    await node('api: Not started, after schema').waitFor();
    await editor.inline('schema', 'Run');
    await node('schema: Working').waitFor();
    schemaEnd.release();
    await node('schema: Done').waitFor();

    await node(/^schema:/).press('ArrowRight');
    const focused = editor.panel.locator('.node:focus');
    await focused.getByText(/^(api|admin)$/).waitFor();
    await focused.press('ArrowRight');
    await focused.getByText('docs', { exact: true }).waitFor();
    await editor.page.keyboard.press('Enter');
    await editor.activeTab.getByText('docs').waitFor();
    await editor.command('View: Close All Editors');
  });

  it('races a mission, compares the entries and keeps one', async () => {
    const { editor, sandbox, path } = workspace;
    await editor.contextMenu('greet', 'Race');
    await choice('codex').waitFor();
    await quickPick()
      .getByRole('checkbox', { name: /Toggle all/ })
      .check();
    await quickPick().getByText('2 Selected').waitFor();
    await quickPick().getByRole('button', { name: 'OK' }).click();

    const shows = (label: string, cells: RegExp[]) =>
      eventually(async () => {
        const header = editor.panel.getByRole('rowheader', { name: label, exact: true });
        const texts = await header.locator('xpath=../td').allTextContents();
        return cells.every((cell, index) => cell.test(texts[index] ?? ''));
      }, `the row ${label}`);
    await editor.waitForState('greet@claude', 'failed');
    await editor.waitForState('greet@codex', 'done');
    await shows('Verify', [/Not passed/, /Passed/]);
    await shows('Changes', [/\+2−0in 2 files/, /\+2−0in 1 file/]);
    await shows('greeting.txt', [/\+1/, /\+2/]);
    await shows('Tokens', [/\d+ tokens/, /\d+ tokens/]);
    await shows('Time', [/\d+s/, /\d+s/]);

    assert.equal(await editor.toast('greet@').count(), 0);

    await editor.panel.getByRole('button', { name: 'Review greet@codex' }).click();
    await editor.activeTab.getByText('Review: greet@codex').waitFor();
    await editor.inline('greet', 'Compare Entries');
    await editor.panel.getByRole('button', { name: 'Keep greet@codex' }).click();
    await editor.dialog.getByRole('button', { name: 'Keep' }).click();
    await editor.panel.getByText('greet has the work of codex.').waitFor();
    await editor.row('greet@claude').waitFor({ state: 'detached' });
    assert.equal(await sandbox.git(path, 'show', 'fleet/greet:greeting.txt'), 'Hello\nfrom codex');
  });

  it("reports in the preview, where an agent's words stay text", async () => {
    const { editor } = workspace;
    await editor.command('View: Close All Editors');
    await editor.command('Fleet: Report');
    await editor.pick('Last hour');
    await editor.activeTab.getByText('Fleet Report').waitFor();
    const line = editor.panel.getByRole('listitem').filter({ hasText: HOSTILE });
    await line.waitFor();
    assert.equal(await line.locator('img, b').count(), 0);
    // The preview makes a link of any web address, which then shows where it leads.
    for (const link of await line.getByRole('link').all())
      assert.equal(await link.innerText(), await link.getAttribute('href'));
  });

  it('cleans up what is ticked, and says why the rest stays', async () => {
    const { editor, sandbox, path } = workspace;
    const worktrees = await sandbox.git(path, 'worktree', 'list');
    const [, worktree = ''] = /^(\S+) .*\[fleet\/schema\]/m.exec(worktrees) ?? [];
    const plannerLogs = () =>
      readdirSync(join(path, '.git/fleet/root/transcripts')).filter((name) => name.startsWith('planner-'));
    assert.equal(plannerLogs().length, 4);
    await editor.command('Fleet: Clean Up');
    // The list draws only the rows that fit.
    await choice('Cache').waitFor();
    const filter = quickPick().locator('.quick-input-box input');
    await filter.fill('Worktree of schema');
    await choice('Worktree of schema')
      .getByText('Stays, because schema is not merged or discarded.')
      .waitFor();
    await filter.clear();
    await quickPick()
      .getByRole('checkbox', { name: /Toggle all/ })
      .click();
    await quickPick()
      .getByText(/free [1-9].* of /)
      .waitFor();
    await quickPick().getByRole('button', { name: 'OK' }).click();
    await editor.toast(/^Freed [1-9][^(]*$/).waitFor();
    assert.deepEqual(plannerLogs(), []);
    assert.ok(existsSync(join(worktree, 'orders.sql')));
  });
});
