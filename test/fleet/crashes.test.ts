import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { campaign, playableDeck, WORKER } from '../faults/campaign.ts';
import { JOURNAL } from '../faults/trial.ts';
import { eventually } from '../rig/index.ts';
import { useRig } from './harness.ts';

describe('a fleet that crashes', () => {
  const rig = useRig({ installed: [] });
  const fleetOf = (ids, pause = 'true') => {
    rig.sandbox.write(rig.sandbox.home, { edits: '' });
    return rig.fleet({
      ships: [{ id: 'ship', adapter: WORKER, options: { pause } }],
      missions: ids.map((id) => ({ id, brief: id })),
    });
  };

  it('comes through each fault in each phase with nothing lost, doubled or left behind', async function () {
    this.timeout(900_000);
    const deck = await playableDeck();
    const sorted = (faults) => faults.map(({ kind, phase }) => `${kind} ${phase}`).sort();
    assert.deepEqual(sorted(await campaign(1, deck.length)), sorted(deck));
  });

  it('gives up on a run that keeps dying', async () => {
    const fleet = await rig.fleet(
      { ships: [{ id: 'ship', adapter: './crash.mjs' }], missions: [{ id: 'A', brief: 'a' }] },
      {
        'crash.mjs': `import { defineAdapter } from 'agent-fleet';
        export default defineAdapter({ vendor: 'crash', runTurn: () => new Promise(() => setTimeout(() => { throw new Error('no such socket'); })) });`,
      },
    );
    assert.match(await fleet.fails(1, 'run'), /crashed: no such socket\. That makes 4 times in a row/);
  });

  it('never signals a process that was given a recorded pid', async () => {
    const fleet = await fleetOf(['A'], 'sleep 600');
    fleet.start('run');
    await fleet.until('A', { phase: 'agent' });
    await eventually(async () => {
      const live = await rig.sandbox.processes();
      for (const { pid } of live) process.kill(pid, 'SIGKILL');
      return live.length === 0;
    });

    const stranger = spawn('sleep', ['600']);
    try {
      const { job } = JSON.parse(
        fleet
          .read(JOURNAL)
          .split('\n')
          .find((line) => line.includes('run-started')),
      );
      const status = `.git/fleet/root/jobs/${job.id}.json`;
      fleet.write({
        [JOURNAL]: fleet.read(JOURNAL).replace(`"pid":${job.pid}`, `"pid":${stranger.pid}`),
        [status]: JSON.stringify({
          ...JSON.parse(fleet.read(status)),
          processes: [{ pid: stranger.pid, start: '1' }],
        }),
      });
      assert.equal((await fleet.mission('A')).state, 'queued');
      await fleet.ok('stop', 'A');
      assert.deepEqual([stranger.exitCode, stranger.signalCode], [null, null]);
    } finally {
      stranger.kill();
    }
  });

  for (const [damage, harm] of Object.entries({
    'cut in half': (fleet) =>
      truncateSync(join(fleet.folder, JOURNAL), fleet.read(JOURNAL).indexOf('run-ended')),
    missing: (fleet) => rmSync(join(fleet.folder, '.git/fleet'), { recursive: true }),
  })) {
    it(`gets its missions back from their worktrees when the journal is ${damage}`, async () => {
      const fleet = await fleetOf(['A', 'B', 'C']);
      await fleet.ok('run');
      const before = (await fleet.status()).missions;
      harm(fleet);
      assert.deepEqual((await fleet.status()).missions, before);
      await fleet.ok('merge');
    });
  }
});
