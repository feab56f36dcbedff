import assert from 'node:assert/strict';
import { startGitHub } from '../rig/github/index.ts';
import { eventually, say, write } from '../rig/index.ts';
import { configFile, useWorkspace } from './workspace.ts';

const COMMENT = 'Name the rate.';

describe('a pull request in the editor', () => {
  let github: Awaited<ReturnType<typeof startGitHub>>;
  const workspace = useWorkspace(async (sandbox, model) => {
    model.script('Document the tax', [write('tax.md', 'Taxed\n'), say('Document tax')]);
    model.script(COMMENT, [write('rate.md', '20%\n'), say('Give the rate')]);
    const config = { ships: [{ id: 'claude', adapter: 'claude-code' }], merge: { mode: 'pr' } };
    const path = await sandbox.createRepo(configFile([{ id: 'tax', brief: 'Document the tax.' }], config));
    github = await startGitHub(sandbox, path);
    return path;
  });
  after(() => github.stop());

  it('shows its checks, sends its feedback and offers to open it', async () => {
    const { editor } = workspace;
    await editor.command('Fleet: Run All');
    await editor.row('tax').getByText('#1 open').waitFor();

    const [pull] = github.pulls;
    github.check(pull, 'FAILURE', 'The rate is missing');
    github.review(pull, { comment: COMMENT, path: 'tax.md', line: 1 });
    await editor.command('Fleet: Refresh Pull Requests');
    await editor
      .row('tax')
      .getByText(/#1, checks failing.*2 to address/)
      .waitFor();

    const panel = await editor.open('tax');
    await panel.getByRole('button', { name: 'Send Feedback to Agent' }).click();
    await editor.row('tax').getByText('#1 open').waitFor();
    await eventually(() => github.git('ls-tree', '--name-only', 'fleet/tax').includes('rate.md'));
    assert.equal(github.pulls.length, 1);

    await panel.getByRole('button', { name: 'Open Pull Request #1' }).waitFor();
  });
});
