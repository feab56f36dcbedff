import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ask, eventually, hold, say, shell, shellWithApproval, write } from '../rig/index.ts';
import { configFile, SHIPS, useWorkspace } from './workspace.ts';

const MISSIONS = [
  ...SHIPS.flatMap(({ id }) => ['steer', 'gate'].map((kind) => ({ id: `${kind}-${id}`, agent: id }))),
  { id: 'keys', agent: 'codex' },
  { id: 'question', agent: 'claude' },
  { id: 'unattended', agent: 'codex' },
  { id: 'markup', agent: 'claude' },
  { id: 'flood', agent: 'codex' },
];

/** Keeps a turn going, however long a steer takes to arrive. */
const UNTIL_STEERED = Array(100).fill(shell('ls'));

const keybindings = Object.entries({
  'alt+r': ['fleet.run', 'keys'],
  'alt+s': ['fleet.steer', 'keys', 'Sent by a key.'],
  'alt+c': ['fleet.resume', 'keys', 'Finish keys.'],
  'alt+x': ['fleet.stop', 'nobody'],
}).map(([key, [command, ...args]]) => ({
  key: `ctrl+${key}`,
  command: 'runCommands',
  args: { commands: [{ command, args }] },
}));

describe('working with a mission in the editor', () => {
  const workspace = useWorkspace(
    (sandbox) =>
      sandbox.createRepo(
        configFile(
          MISSIONS.map((mission) => ({ ...mission, brief: `Do ${mission.id}.`, allow_empty: true })),
          { allow: ['sh stubborn.sh'] },
        ),
      ),
    { keybindings },
  );

  // A toast lies over the message box.
  afterEach(() => workspace.editor.command('Notifications: Clear All Notifications'));

  /** A command that needs approval, and whether it ran. */
  function marker(name: string) {
    const path = join(workspace.sandbox.root, name);
    return { step: shellWithApproval(`sh -c 'echo > ${path}'`), ran: () => existsSync(path) };
  }

  for (const { id: ship } of SHIPS) {
    it(`steers, stops and resumes ${ship}`, async () => {
      const { editor, model, sandbox } = workspace;
      const id = `steer-${ship}`;
      const working = hold();
      const stubborn = async () => (await sandbox.processes()).some(({ command }) => command === 'sleep 987');
      model.script(`Do ${id}`, [
        write('stubborn.sh', "trap '' TERM\nsleep 987\n"),
        working,
        ...UNTIL_STEERED,
      ]);
      model.script(`Prefer tabs, ${ship}`, [shell('sh stubborn.sh')]);
      model.script(`Wrap up ${id}`, [say('All wrapped up.')]);

      await editor.inline(id, 'Run');
      const panel = await editor.open(id);
      const box = panel.getByRole('textbox', { name: 'Message' });
      await working.reached;
      await panel.getByRole('button', { name: 'Steer' }).waitFor();
      await box.fill(`Prefer tabs, ${ship}.`);
      await box.press('Enter');
      await eventually(async () => (await box.inputValue()) === '', 'the message to be taken');
      working.release();
      await model.received(`Prefer tabs, ${ship}.`);
      await panel.getByText('steered mid-run').waitFor();

      await eventually(stubborn, 'the command to start');
      await editor.inline(id, 'Stop');
      await editor.waitForState(id, 'stopped');
      assert.equal(await stubborn(), false);

      await box.fill(`Wrap up ${id}.`);
      await panel.getByRole('button', { name: 'Resume' }).press('Enter');
      await editor.waitForState(id, 'done');
      await panel.locator('.markdown', { hasText: 'All wrapped up.' }).waitFor();
      const { body } = await model.received(`Wrap up ${id}`);
      assert.match(
        body,
        /"(tool_result|function_call_output)"/,
        'the same conversation, with its tool calls',
      );
    });

    it(`denies, approves and always allows what ${ship} asks`, async () => {
      const { editor, model, path } = workspace;
      const id = `gate-${ship}`;
      const [denied, approved, always] = ['denied', 'approved', 'always'].map((name) =>
        marker(`${name}-${ship}`),
      );
      model.script(`Do ${id}`, [denied.step, approved.step, always.step]);

      await editor.inline(id, 'Run');
      await editor.waitForState(id, 'needs-input');
      await editor.activityIcon.locator('.badge', { hasText: '1' }).waitFor();
      await editor.toast(`${id} needs you`).waitFor();
      await editor.statusItem.getByText('1 waiting for you').click();
      const request = editor.panel.locator('.request');
      await request.getByText(`denied-${ship}`).waitFor();
      await request.getByRole('textbox').fill(`Not today, ${ship}`);
      await request.getByRole('button', { name: 'Deny' }).press('Enter');
      await model.received(`Not today, ${ship}`);
      await editor.panel.locator('.message-box textarea:focus').waitFor();

      await editor.row(id).getByText(`approved-${ship}`).waitFor();
      await editor.inline(id, 'Approve');
      await request.getByText(`always-${ship}`).waitFor();
      await request.getByRole('button', { name: 'Always Allow' }).click();

      await editor.waitForState(id, 'done');
      assert.deepEqual([denied.ran(), approved.ran(), always.ran()], [false, true, true]);
      assert.match(readFileSync(join(path, '.fleet/config.local.yml'), 'utf8'), new RegExp(`always-${ship}`));
    });
  }

  it('takes an id and a text as arguments, and asks for them otherwise', async () => {
    const { editor, model } = workspace;
    const tree = editor.sidebar.getByRole('tree');
    const [first, second] = [hold(), hold()];
    model.script('Do keys', [first, ...UNTIL_STEERED]);
    model.script('Sent by a key', [second]);
    model.script('Finish keys', []);
    await tree.press('Control+Alt+X');
    await editor.toast('There is no mission "nobody"').waitFor();

    await tree.press('Control+Alt+R');
    await first.reached;
    await tree.press('Control+Alt+S');
    first.release();
    await second.reached;
    await editor.command('Fleet: Steer');
    await editor.pick('keys');
    await editor.answer('Steer keys', 'Sent from the palette.');

    await editor.command('Fleet: Stop All');
    await editor.waitForState('keys', 'stopped');
    second.release();
    await tree.press('Control+Alt+C');
    await editor.waitForState('keys', 'done');
    assert.match(model.requests.at(-1)!.userText, /Sent from the palette\.[^]*Finish keys\./);
  });

  it('answers a question in the panel, and another from the palette', async () => {
    const { editor, model } = workspace;
    model.script('Do question', [
      ask('Which colour?', ['Red', 'Teal']),
      ask('Which size?', ['Small', 'Large']),
    ]);
    await editor.command('Fleet: Run');
    await editor.pick('question');
    const panel = await editor.open('question');
    await panel.getByRole('radio', { name: 'Teal' }).check();
    await panel.getByRole('button', { name: 'Answer' }).click();

    await editor.row('question').getByText('Which size?').waitFor();
    await editor.inline('question', 'Answer');
    await editor.pick('Large');
    await editor.waitForState('question', 'done');
    assert.match(model.requests.at(-1)!.text, /Which colour\?\W+Teal[^]*Which size\?\W+Large/);
  });

  it('lists what an unattended run was refused', async () => {
    const { editor, model } = workspace;
    const refused = marker('refused');
    model.script('Do unattended', [refused.step]);
    await editor.contextMenu('unattended', 'Run Unattended');
    await editor.toast(/Refused while unattended: .*echo/).waitFor();
    await editor.row('unattended').getByText('1 refused').waitFor();
    assert.equal(refused.ran(), false);
  });

  it("keeps an agent's markup as text, and opens its file links in the worktree", async () => {
    const { editor, model } = workspace;
    const markup =
      '<b>tag</b> [link](command:fleet.stopAll) ![image](missing.png) **bold** `notes/plan.md:2`';
    model.script('Do markup', [
      write('notes/plan.md', 'one\ntwo\n'),
      shellWithApproval('sh -c "[x](command:fleet.stopAll) $(zap)"'),
      say(markup),
    ]);
    await editor.inline('markup', 'Run');
    const toast = editor.toast('markup needs you');
    await toast.getByText('command:fleet.stopAll').waitFor();
    assert.equal(await toast.locator('.notification-list-item-message a').count(), 0);
    await editor.waitForState('markup', 'needs-input');
    const hover = await editor.hover('markup');
    assert.ok((await hover.innerText()).includes('[x](command:fleet.stopAll) $(zap)'));
    assert.equal(await hover.locator('a').count(), 0);
    assert.equal(await editor.page.locator('.codicon-zap').count(), 0);
    await editor.inline('markup', 'Deny');
    await editor.answer('Deny markup', '');

    const words = (await editor.open('markup')).locator('.markdown', { hasText: '<b>tag</b>' });
    await editor.waitForState('markup', 'done');
    assert.equal(await words.locator('strong').innerText(), 'bold');
    assert.equal(await words.locator('b, img, a[href^="command"]').count(), 0);
    await words.getByRole('link', { name: 'notes/plan.md:2' }).click();
    await editor.activeTab.getByText('plan.md').waitFor();
    await editor.page.getByText('Ln 2, Col 1').waitFor();
    await editor.command('View: Close All Editors');
  });

  it('follows a flood within bounds, stays put when scrolled up, and loads earlier pages', async () => {
    const { editor, model } = workspace;
    const pause = hold();
    const flood = Array.from({ length: 3000 }, (_, index) => `Line ${index} ${'.'.repeat(200)}`).join('\n\n');
    model.script('Do flood', [say(flood), shell('ls'), pause, say('The very end.')]);
    await editor.inline('flood', 'Run');
    const panel = await editor.open('flood');
    const log = panel.getByRole('log');
    const fromEnd = () =>
      log.evaluate((element) => element.scrollHeight - element.scrollTop - element.clientHeight);
    const lines = async () =>
      [...(await log.innerText()).matchAll(/Line (\d+) /g)].map(([, number]) => Number(number));

    await pause.reached;
    await log.locator('.tool', { hasText: 'ls' }).waitFor();
    await eventually(async () => (await fromEnd()) < 4, 'the view to follow');
    assert.ok((await lines())[0] > 0, 'the start has been dropped');

    await log.press('Home');
    await eventually(() => log.evaluate((element) => element.scrollTop === 0), 'the view to reach the top');
    pause.release();
    await log.locator('.markdown', { hasText: 'The very end.' }).waitFor();
    assert.equal(await log.evaluate((element) => element.scrollTop), 0);

    await eventually(async () => {
      const earlier = log.getByRole('button', { name: 'Show earlier' });
      if (await earlier.isVisible()) await earlier.click({ timeout: 2000 });
      return log.getByText('Started on').isVisible();
    }, 'the first page');
    assert.deepEqual(await lines(), [...Array(3000).keys()]);

    await panel.getByRole('button', { name: 'Jump to Latest' }).click();
    await eventually(async () => (await fromEnd()) < 4, 'the view to follow again');
  });

  it('opens a terminal in the worktree, with fleet on its PATH', async () => {
    const { editor } = workspace;
    await editor.contextMenu('markup', 'Open Terminal');
    await editor.terminal.getByText(/[$#]/).waitFor();
    await editor.typeInTerminal('fleet status | grep markup; tr a-z A-Z < notes/plan.md');
    await editor.terminal.getByText('TWO').waitFor();
    assert.match(await editor.terminal.innerText(), /markup\s+done/);
  });

  it('opens a window on the worktree, which shows the fleet that owns it', async () => {
    const { editor } = workspace;
    const other = await editor.newWindow(() => editor.contextMenu('markup', 'Open Window'));
    await other.waitForState('markup', 'done');
    await other.page.getByRole('tab', { name: /^Explorer/ }).click();
    await other.sidebar.getByRole('treeitem', { name: 'notes' }).waitFor();
    await other.quit();
  });

  it("takes a conversation over in the vendor's own interface, and hands it back", async () => {
    const { editor, sandbox } = workspace;
    const interfaces = async () =>
      (await sandbox.processes()).filter(({ command }) => /codex.* resume /.test(command));
    await editor.contextMenu('steer-codex', 'Take Over');
    await editor.waitForState('steer-codex', 'manual');
    await eventually(async () => (await interfaces()).length > 0, "Codex's own interface");
    await editor.terminal.getByText(/codex/i).first().waitFor();

    await editor.inline('steer-codex', 'Hand Back');
    await editor.waitForState('steer-codex', 'done');
    assert.deepEqual(await interfaces(), []);
  });
});
