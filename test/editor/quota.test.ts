import assert from 'node:assert/strict';
import { readFileSync, realpathSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { TestFleet } from '../fleet/harness.ts';
import { eventually, hold, type Login, write } from '../rig/index.ts';
import { configFile, useWorkspace } from './workspace.ts';

const KEY = 'made-up-key-that-must-not-show';
const PLAIN_ADAPTER = `export default {
  vendor: 'plain',
  capabilities: { resume: false, steer: 'none', peerMesh: false, quota: false, stream: false },
  authStatus: async () => ({ loggedIn: true }),
  availableModels: async () => [],
  quota: async () => null,
  run() {},
  resume() {},
};
`;
const fromNow = (ms: number) => new Date(Math.ceil((Date.now() + ms) / 1000) * 1000);

describe('ships, accounts and quota in the editor', function () {
  this.timeout(240_000);
  const resetAt = fromNow(3 * 3_600_000);
  let spent: Login;
  const workspace = useWorkspace(async (sandbox, model) => {
    spent = sandbox.addLogin('codex', 'spent', {
      configDir: join(sandbox.fleetHome, 'accounts/codex/spent'),
    });
    model.setQuota(spent, { usedPercent: 100, resetAt });
    model.setQuota(sandbox.logins.codex, { usedPercent: 30, resetAt });
    model.setQuota(sandbox.logins['claude-code'], { usedPercent: 85, resetAt });
    model.script('a note', [write('note.txt', 'note\n')]);
    sandbox.env.OPENAI_API_KEY = KEY;

    // Only a login shell finds Codex. The editor asks one too, under this variable, and learns nothing.
    const hidden = join(sandbox.root, 'hidden');
    sandbox.write(hidden, {});
    renameSync(join(sandbox.bin, 'codex'), join(hidden, 'codex'));
    sandbox.write(sandbox.home, {
      '.bash_profile': `. ~/.profile\n[ -n "$VSCODE_RESOLVING_ENVIRONMENT" ] || PATH=$PATH:${hidden}\n`,
    });

    const ships = [
      { id: 'claude', adapter: 'claude-code' },
      { id: 'spent', adapter: 'codex', account: 'spent' },
      { id: 'codex', adapter: 'codex' },
      {
        id: 'keyed',
        adapter: 'claude-code',
        account: 'keyed',
        env: { ANTHROPIC_API_KEY: '${OPENAI_API_KEY}' },
      },
      { id: 'plain', adapter: './plain.mjs' },
    ];
    const missions = [
      { id: 'first', brief: 'Write a note.', agent: 'claude' },
      { id: 'moved', brief: 'Write a note.', agent: 'spent' },
      { id: 'forced', brief: 'Write a note.', agent: 'spent' },
      { id: 'night', brief: 'Do two parts.', agent: 'claude' },
    ];
    return sandbox.createRepo({ ...configFile(missions, { ships }), 'plain.mjs': PLAIN_ADAPTER });
  });
  const account = (name: string) => workspace.editor.quota.getByRole('region', { name, exact: true });
  const localConfig = () => parse(readFileSync(join(workspace.path, '.fleet/config.local.yml'), 'utf8'));

  it('shows headroom in the view, the tree and the status bar, and unknown as unknown', async () => {
    const { editor } = workspace;
    await account('Codex').getByText('30% used').waitFor();
    await account('Codex')
      .getByText(/Resets in 2h \d+m/)
      .waitFor();
    await account('Codex · spent').getByText('100% used').waitFor();
    await account('Claude Code · keyed').getByText('Billed by the token').waitFor();
    await account('Claude Code · keyed').getByText('Quota unknown').waitFor();
    assert.doesNotMatch(await account('Claude Code · keyed').innerText(), /%/);

    await editor.row('codex').getByText('70% left').waitFor();
    await editor
      .row('spent')
      .getByText(/Out until \d\d:\d\d/)
      .waitFor();
    assert.doesNotMatch(await editor.row('keyed').innerText(), /%/);
    await editor.statusItem.getByText('70% left').waitFor();

    await editor.command('Fleet: Refresh Quota');
    await editor.toast('No new quota reading for').waitFor();
  });

  it('says what each ship can do, and which is not held to its level', async () => {
    const { editor } = workspace;
    await editor.row('plain').getByText('Not held to edit').waitFor();
    assert.doesNotMatch(await editor.quota.getByText('for plain').innerText(), /Billed/);
    await (await editor.hover('plain')).getByText(/cannot enforce[^]*Does not report its quota/).waitFor();
    await (await editor.hover('codex')).getByText('Takes messages during a turn').waitFor();
  });

  it("shows the quota and the tokens that a run reports, and no login's secret", async () => {
    const { editor, sandbox } = workspace;
    await editor.inline('first', 'Run');
    await editor.waitForState('first', 'done');
    await account('Claude Code').getByText('85% used').waitFor();
    await editor.quota.getByRole('row', { name: /^first .*\d/ }).waitFor();
    await editor.quota.getByRole('button', { name: 'Ship', exact: true }).click();
    await editor.quota.getByRole('row', { name: /^claude .*\d/ }).waitFor();

    const shown = (await editor.quota.locator('body').innerHTML()) + (await editor.sidebar.innerHTML());
    const credentials = [spent, ...Object.values(sandbox.logins)].map(({ credential }) => credential);
    for (const secret of [KEY, ...credentials]) assert.ok(!shown.includes(secret), secret);
  });

  it('explains a wait, asks before a metered ship, and moves the mission', async () => {
    const { editor, model, sandbox } = workspace;
    const served = model.requests.length;
    await editor.inline('moved', 'Run');
    await editor.waitForState('moved', 'queued');
    const panel = await editor.open('moved');
    await panel.getByRole('button', { name: 'Move to Ship' }).waitFor();
    await panel.getByRole('button', { name: 'Run Anyway' }).waitFor();
    await editor.command('Fleet: Explain Routing');
    await editor.pick('moved');
    await editor.page.getByRole('option', { name: /^spent, has used 100%/ }).waitFor();
    await editor.pick('keyed');
    await editor.dialog.getByText('may bill by the token').waitFor();
    await editor.dialog.getByRole('button', { name: 'Cancel' }).click();

    await editor.contextMenu('moved', 'Move to Ship');
    await editor.pick('codex');
    await editor.waitForState('moved', 'done');
    const used = new Set(model.requests.slice(served).map(({ credential }) => credential));
    assert.deepEqual(used, new Set([sandbox.logins.codex.credential]));
  });

  it('runs a mission anyway, on an account that was last seen spent', async () => {
    const { editor, model } = workspace;
    await editor.inline('forced', 'Run');
    await editor.inline('forced', 'Run Anyway');
    model.setQuota(spent, { usedPercent: 10, resetAt });
    await editor.dialog.getByRole('button', { name: 'Run Anyway' }).click();
    await editor.waitForState('forced', 'done');
    assert.equal(model.requests.at(-1)?.credential, spent.credential);
  });

  it("adds an account, and opens the vendor's sign-in on its folder", async () => {
    const { editor, sandbox } = workspace;
    const folder = join(sandbox.fleetHome, 'accounts/claude-code/work');
    sandbox.write(sandbox.home, { '.claude/CLAUDE.md': 'Be brief.\n' });
    // The real sign-in needs the vendor's site, so this one copies in a login when Enter is pressed.
    const { configDir } = sandbox.addLogin('claude-code', 'work');
    renameSync(join(sandbox.bin, 'claude'), join(sandbox.bin, 'real-claude'));
    sandbox.write(sandbox.bin, {
      claude: `#!/bin/sh
[ "$*" = "auth login" ] || exec real-claude "$@"
echo Press Enter; read -r answer
[ "$answer" = no ] || cp ${configDir}/.credentials.json "$CLAUDE_CONFIG_DIR"
`,
    });

    await editor.command('Fleet: Add Account');
    await editor.pick('Claude Code');
    await editor.page.getByText("The vendor's terms govern").first().waitFor();
    await editor.answer('Add Account', 'work');
    await editor.pick('Wait for the reset');
    await editor.pick('Share my instructions and skills');
    await editor.terminal.getByText('Press Enter').waitFor();
    await editor.typeInTerminal('no');
    await editor.toast('claude-code-work cannot work yet').waitFor();
    assert.deepEqual(localConfig(), {
      ships: [{ id: 'claude-code-work', adapter: 'claude-code', account: 'work' }],
      policy: { on_limit: 'wait' },
    });
    assert.equal(realpathSync(join(folder, 'CLAUDE.md')), join(sandbox.home, '.claude/CLAUDE.md'));

    await editor.row('claude-code-work').getByText('Signed out').waitFor();
    await account('Claude Code · work').getByRole('button', { name: 'Sign In' }).click();
    await editor.terminal.getByText('Press Enter').waitFor();
    await editor.typeInTerminal('');
    await editor.toast('claude-code-work is signed in').waitFor();
    await account('Claude Code · work').getByText('Subscription').waitFor();
  });

  it('adds a ship, and offers the install command of an agent that is missing', async () => {
    const { editor } = workspace;
    await editor.command('Fleet: Add Ship');
    await editor.page.getByRole('option', { name: /^Codex, [\d.]+ · Signed in/ }).waitFor();
    await editor.pick('Amp');
    await editor.answer('Add Ship', 'helper');
    await editor.terminal.getByText('npm install -g @ampcode/cli').waitFor();
    await editor.row('helper').getByText('Amp is not installed').waitFor();
    assert.deepEqual(localConfig().ships.at(-1), { id: 'helper', adapter: 'amp' });
  });

  it('waits for a reset, and finishes with the editor closed', async () => {
    const { editor, model, sandbox, path } = workspace;
    const [pause, closed] = [hold(), hold()];
    model.script('two parts', [
      write('one.txt', '1\n'),
      pause,
      write('two.txt', '2\n'),
      closed,
      write('end.txt', '\n'),
    ]);
    await editor.inline('night', 'Run');
    await pause.reached;
    const soon = fromNow(45_000);
    model.setQuota(sandbox.logins['claude-code'], { usedPercent: 100, resetAt: soon });
    pause.release();
    await editor.waitForState('night', 'queued');
    const served = model.requests.length;

    await editor.quit();
    await eventually(
      async () =>
        !(await sandbox.processes()).some(({ command }) => /extensionHost|NodeService/.test(command)),
      'the extension host to end',
    );
    await closed.reached;
    closed.release();
    const fleet = new TestFleet(sandbox, path);
    await fleet.until('night', { state: 'done' });
    assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/night'), 'end.txt\none.txt\ntwo.txt');
    assert.ok(model.requests[served].time >= soon.getTime());
  });
});
