import assert from 'node:assert/strict';
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { write } from '../rig/index.ts';
import { SHIPS, useRig } from './harness.ts';

/** Opens a fleet as a window does, and asks for a run while the profile is still being read. */
const WINDOW = `
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { locateFleet } from './src/core/location.ts';
import { widenPath } from './src/core/process/login-path.ts';
import { openFleet } from './src/fleet.ts';

void widenPath(600_000);
const session = await openFleet(await locateFleet(process.argv[1]), { programs: process.cwd() + '/dist', schedules: true });
const ended = session.until(({ missions }) => ['done', 'failed'].includes(missions[0].state));
void session.send('run', {});
await Promise.race([ended, sleep(1500)]);
writeFileSync(process.env.HOME + '/go', '');
await ended;
await session.close();`;

describe('a login profile that is slow', () => {
  const rig = useRig({ installed: ['codex'] });

  it("holds a run until it has given the folder of the launcher's interpreter", async () => {
    const { root, home, env } = rig.sandbox;
    rig.model.script('the task', [write('work.txt', '')]);
    const fleet = await rig.fleet({ ships: [SHIPS[1]], missions: [{ id: 'A', brief: 'the task' }] });
    mkdirSync(join(home, 'opt'));
    renameSync(join(root, 'tools/node'), join(home, 'opt/node'));
    rig.sandbox.write(home, {
      '.bash_profile': `until [ -f ~/go ]; do sleep 0.05; done; PATH=~/opt:'${env.PATH}'`,
    });

    const options = { cwd: join(import.meta.dirname, '../..'), env, extendEnv: false };
    await execa(
      process.execPath,
      ['--import=tsx', '--input-type=module', '--eval', WINDOW, fleet.folder],
      options,
    );
    const { state, reason } = await fleet.mission('A');
    assert.equal(state, 'done', reason);
  });
});
