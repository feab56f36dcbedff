import assert from 'node:assert/strict';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { readTranscript } from '../../src/core/state/transcript.ts';
import { eventually, say, write } from '../rig/index.ts';
import { expectExit, useRig } from './harness.ts';

/** For each agent, on each of its outputs. */
const MEGABYTES = 200;
const CEILING_MB = 300;

const EVENT = JSON.stringify({
  type: 'stream_event',
  event: { type: 'content_block_delta', delta: { type: 'text_delta', text: 'a small event ' } },
});

/** Floods both outputs, and then becomes the real Claude Code, whose first message ends the long line. */
const LAUNCHER = `#!/bin/sh
flood() { yes '${EVENT}' | head -n ${Math.ceil((MEGABYTES * 1e6) / EVENT.length / 2)}; }
if [ "$FLEET_MISSION_ID" ]; then
  flood
  touch "$HOME/midway-$FLEET_MISSION_ID"
  if [ "$FLEET_MISSION_ID" = endless ]; then exec yes '${EVENT}'; fi
  flood
  yes noise | head -c ${MEGABYTES * 1e6} >&2
  head -c 50000000 /dev/zero | tr '\\0' x
fi
exec claude "$@"
`;

describe('eight agents that flood their output', () => {
  const rig = useRig();

  /** The most memory that any process of Fleet's has held, in MB, until `work` is done. */
  async function peakDuring(work: Promise<unknown>) {
    let [peak, isOver] = [0, false];
    for (void work.catch(() => {}).then(() => (isOver = true)); !isOver; await sleep(200)) {
      const own = (await rig.sandbox.processes()).filter(({ command }) => /dist\/\w+\.js/.test(command));
      const { stdout } = await execa({ reject: false })`ps -o rss= -p ${own.map(({ pid }) => pid).join()}`;
      peak = Math.max(peak, ...stdout.split('\n').map((kilobytes) => Number(kilobytes) / 1024));
    }
    await work;
    return Math.round(peak);
  }

  it('leave memory bounded, Stop working, each result read and each log open to a restart', async function () {
    this.timeout(900_000);
    const ids = [...'ABCDEFG'];
    rig.sandbox.write(rig.sandbox.bin, { flooding: LAUNCHER });
    rig.model.script('be brief', [write('work.txt', ''), say('All done')]);
    const fleet = await rig.fleet({
      ships: [{ id: 'claude', adapter: 'claude-code', command: 'flooding', slots: 8 }],
      missions: ['endless', ...ids].map((id) => ({ id, brief: 'be brief' })),
    });

    async function replay() {
      const first = fleet.start('run');
      const isMidway = (id) => existsSync(join(rig.sandbox.home, `midway-${id}`));
      await eventually(() => ['endless', ...ids].every(isMidway), 'every flood to be half done', 600_000);
      await fleet.ok('stop', 'endless');
      assert.equal((await fleet.mission('endless')).state, 'stopped');
      first.kill('SIGKILL');
      await first;
      await expectExit(0, fleet.start('run', ...ids));
      assert.match(await fleet.ok('logs', 'A'), /a small event [^]*All done/);
    }
    const peak = await peakDuring(replay());
    assert.ok(peak > 0 && peak < CEILING_MB, `${peak} MB`);

    for (const id of ids) {
      assert.equal(await fleet.git('log', '-1', '--format=%s', `fleet/${id}`), 'All done');
      const { transcript } = await fleet.mission(id);
      const { events, start, end } = await readTranscript(transcript);
      assert.ok(
        start > 0 && end - start < 2 ** 20 && end === statSync(transcript).size,
        'a view loads the tail',
      );
      assert.equal(events.at(-1).state, 'done');
    }
  });
});
