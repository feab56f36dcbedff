import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { locateFleet } from '../../src/core/location.ts';
import { eventually, hold, write } from '../rig/index.ts';
import { expectExit, FLEET, TestFleet, useRig } from './harness.ts';

describe('an update of Fleet in mid-run', () => {
  const rig = useRig();

  it("keeps the run and the queue, although the old version's files are gone", async () => {
    const pause = hold();
    rig.model.script('first part', [pause, write('a.txt', 'a\n')]);
    rig.model.script('second part', [write('b.txt', 'b\n')]);
    const missions = [
      { id: 'A', brief: 'first part' },
      { id: 'B', brief: 'second part', depends: 'A' },
    ];
    const fleet = await rig.fleet({ verify: 'exit 0', missions });
    const old = join(rig.sandbox.root, 'old');
    cpSync(dirname(FLEET), old, { recursive: true });

    // The old version leaves a runner, and a stand-by that hosts the engine.
    const first = new TestFleet(rig.sandbox, fleet.folder, [process.execPath, join(old, 'fleet.js')]).start(
      'run',
    );
    await pause.reached;
    first.kill('SIGKILL');
    await first;
    const input = JSON.stringify({ ...(await locateFleet(fleet.folder)), home: rig.sandbox.fleetHome });
    const terms = () =>
      execa({ cwd: fleet.folder })`ls .git/fleet/root/locks/engine`.then(({ stdout }) => stdout);
    const standby = execa({ input, env: rig.sandbox.env, extendEnv: false })`node ${join(old, 'standby.js')}`;
    await eventually(async () => (await terms()) === '2');
    const { conversationId } = await fleet.mission('A');
    rmSync(old, { recursive: true });

    const second = fleet.start('run');
    await standby;
    pause.release();
    await expectExit(0, second);
    assert.equal((await fleet.mission('A')).conversationId, conversationId);
    assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/B'), 'a.txt\nb.txt');
  });
});
