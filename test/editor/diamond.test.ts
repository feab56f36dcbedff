import assert from 'node:assert/strict';
import { execa } from 'execa';
import { launchEditor } from '../rig/editor/index.ts';
import { checkout } from '../rig/editor/vsix.ts';
import { eventually, hold, say, shell, write } from '../rig/index.ts';
import { configFile, useWorkspace } from './workspace.ts';

const DIAMOND = [
  { id: 'top', agent: 'claude' },
  { id: 'left', agent: 'codex', depends: ['top'] },
  { id: 'middle', agent: 'claude', depends: ['top'] },
  { id: 'right', agent: 'codex', depends: ['top'] },
  { id: 'bottom', agent: 'claude', depends: ['left', 'middle', 'right'] },
];

const words = Array.from({ length: 400 }, (_, index) => `w${index}`);

describe('a diamond of missions in the editor', () => {
  const beforeSpeaking = hold();
  const topEnd = hold();
  let head: string;

  const workspace = useWorkspace(async (sandbox, model) => {
    const work = (id: string) => write(`${id}.txt`, `${id}\n`);
    for (const { id } of DIAMOND) model.script(`Build the ${id}`, [work(id)]);
    model.script('Build the top', [
      shell('ls'),
      beforeSpeaking,
      say(words.join(' '), { delayMs: 100 }),
      work('top'),
      topEnd,
    ]);
    const repo = await sandbox.createRepo(
      configFile(DIAMOND.map((one) => ({ ...one, brief: `Build the ${one.id}.` }))),
    );
    head = await sandbox.git(repo, 'rev-parse', 'HEAD');
    return repo;
  });

  it('shows ships and missions, and starts nothing unasked', async () => {
    const { editor, model } = workspace;
    for (const { id } of DIAMOND) await editor.waitForState(id, 'idle');
    await editor.row('claude').getByText('claude-code').waitFor();
    await editor.row('codex').getByText('Idle').waitFor();
    assert.deepEqual(model.requests, []);
  });

  it('runs all from the sidebar, and says why a mission waits', async () => {
    const { editor } = workspace;
    await editor.sidebar.hover();
    await editor.sidebar.getByRole('button', { name: 'Run All' }).click();
    await editor.waitForState('top', 'running');
    await editor
      .row('left')
      .getByText(/wait.*top/i)
      .waitFor();
    await editor.statusItem.getByText('1 running, 4 queued').waitFor();
    await editor
      .row('top')
      .getByText(/\d+s · 110 tokens/)
      .waitFor();
  });

  it('comes back from a reload in mid-run with no gap or duplicate', async () => {
    const { editor, model } = workspace;
    const panel = await editor.open('top');
    await panel.getByRole('textbox', { name: 'Message' }).fill('An unsent draft');
    beforeSpeaking.release();
    await panel.getByText('w0 w1').waitFor();

    await editor.reload();
    await topEnd.reached;
    await editor.panel
      .locator('.tool', { hasText: 'top.txt' })
      .locator('.added', { hasText: 'top' })
      .waitFor();
    const transcript = await editor.panel.getByRole('log').innerText();
    assert.deepEqual(transcript.match(/\bw\d+\b/g), words);
    assert.equal(transcript.match(/Started on/g)?.length, 1);
    assert.equal(
      await editor.panel.getByRole('textbox', { name: 'Message' }).inputValue(),
      'An unsent draft',
    );
    assert.equal(model.requests.length, 3, 'the agent asked once for each step, so it never noticed');
  });

  it('starts and finishes the dependants after the editor has quit', async () => {
    const { editor, sandbox, path, model } = workspace;
    await editor.quit();
    const hosts = async () =>
      (await sandbox.processes()).filter(({ command }) => /extensionHost|NodeService/.test(command));
    await eventually(async () => (await hosts()).length === 0, 'the extension host to end');
    assert.ok(model.requests.every(({ phrase }) => phrase === 'Build the top'));

    topEnd.release();
    await eventually(async () => {
      const fleet = execa({ cwd: path, env: sandbox.env, extendEnv: false });
      const { stdout } = await fleet`${process.execPath} ${checkout}/dist/fleet.js status --json`;
      return JSON.parse(stdout).missions.every(({ state }: { state: string }) => state === 'done');
    }, 'every mission to be done');
  });

  it("leaves each branch its work, the last all of it, and the user's checkout unchanged", async () => {
    const { sandbox, path, model } = workspace;
    const work = async (id: string) =>
      (await sandbox.git(path, 'diff', '--name-only', head, `fleet/${id}`))
        .replaceAll('.txt', '')
        .split('\n');
    assert.deepEqual(await work('top'), ['top']);
    for (const id of ['left', 'middle', 'right']) assert.deepEqual(await work(id), [id, 'top']);
    assert.deepEqual(await work('bottom'), ['bottom', 'left', 'middle', 'right', 'top']);

    assert.deepEqual(new Set(model.requests.map(({ vendor }) => vendor)), new Set(['claude-code', 'codex']));
    assert.equal(await sandbox.git(path, 'status', '--porcelain', '--ignored', '--branch'), '## main');
    assert.equal(await sandbox.git(path, 'rev-parse', 'HEAD'), head);
  });

  it('shows the results in the next window, and discards one after asking', async () => {
    const editor = (workspace.editor = await launchEditor(workspace.sandbox, workspace.path));
    await editor.row('Missions').getByText('5 of 5 done').waitFor();
    await editor.contextMenu('bottom', 'Discard');
    await editor.dialog.getByRole('button', { name: 'Discard' }).click();
    await editor.waitForState('bottom', 'idle');
    const [ref] = /refs\/\S+/.exec(await editor.toast('Discarded bottom').innerText())!;
    assert.equal(await workspace.sandbox.git(workspace.path, 'show', `${ref}:bottom.txt`), 'bottom');
  });
});
