import assert from 'node:assert/strict';
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { SHIPS, useRig } from '../fleet/harness.ts';
import { launchEditor } from '../rig/editor/index.ts';
import { write } from '../rig/index.ts';

describe('an editor that was started with a minimal PATH', function () {
  this.timeout(300_000);
  const rig = useRig({ installed: ['codex'] });
  let editor;
  afterEach(() => editor?.quit());

  /** Moves Codex's launcher, and the Node that it needs, to a folder that only the profile adds, and runs a mission. */
  async function runWith(profile: string) {
    const { root, home, env } = rig.sandbox;
    rig.model.script('the task', [write('work.txt', '')]);
    const missions = [{ id: 'A', brief: 'the task' }];
    const fleet = await rig.fleet({
      ships: [SHIPS[1]],
      worktree: { setup: 'node -v' },
      verify: 'node -v',
      missions,
    });
    fleet.write({ '.git/hooks/pre-commit': '#!/usr/bin/env node\n' });
    mkdirSync(join(home, 'opt'));
    for (const path of ['bin/codex', 'tools/node'])
      renameSync(join(root, path), join(home, 'opt', path.split('/')[1]));
    // The system's profile may lead to programs outside the sandbox, and the editor may read the profile itself.
    const lines = [
      `PATH='${env.PATH}'`,
      '[ -z "$VSCODE_RESOLVING_ENVIRONMENT" ] || return',
      profile,
      'PATH="$HOME/opt:$PATH"',
    ];
    rig.sandbox.write(home, { '.bash_profile': lines.join('\n') });
    editor = await launchEditor(rig.sandbox, fleet.folder);
    await editor.row('A').waitFor();
    await editor.command('Fleet: Run All');
    return fleet;
  }

  it('finds the agent and its interpreter through a profile that prints a banner', async () => {
    await runWith('echo "Welcome! PATH=/wrong"');
    await editor.waitForState('A', 'done');
  });

  it('gives up on a profile that hangs, and says what is missing and where it looked', async () => {
    const fleet = await runWith('sleep 600');
    await editor.waitForState('A', 'failed');
    const { reason } = await fleet.mission('A');
    assert.ok(reason.includes(`"codex" is not on PATH (`) && reason.includes(rig.sandbox.env.PATH), reason);
    assert.deepEqual(
      (await rig.sandbox.processes()).filter(({ command }) => command === 'sleep 600'),
      [],
    );
  });
});
