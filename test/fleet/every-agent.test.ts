import assert from 'node:assert/strict';
import { startA2AServer } from '../rig/a2a.ts';
import { eventually, write } from '../rig/index.ts';
import { useRig } from './harness.ts';

const CLIS = ['claude-code', 'codex', 'gemini', 'opencode', 'copilot'] as const;

describe('one fleet of every real agent', () => {
  const rig = useRig({ installed: [...CLIS], signedIn: [...CLIS] });

  it('runs a mission on each, and a last one on all of their work', async function () {
    this.timeout(300_000);
    const remote = await startA2AServer(rig.model);
    const ships = [
      ...CLIS.map((adapter) => ({ id: adapter, adapter })),
      { id: 'a2a', adapter: 'a2a', options: { agentUrl: remote.url } },
    ];
    const ids = ships.map(({ id }) => id);
    for (const id of [...ids, 'last']) rig.model.script(`task <${id}>`, [write(`${id}.txt`, `${id}\n`)]);
    const missions = ids.map((id) => ({ id, brief: `task <${id}>`, agent: id }));
    const fleet = await rig.fleet({
      ships,
      missions: [...missions, { id: 'last', brief: 'task <last>', depends: ids }],
    });

    await fleet.ok('run', '--unattended').finally(remote.stop);
    assert.deepEqual(
      (await fleet.status()).missions.slice(0, -1).map(({ ship }) => ship),
      ids,
    );
    const files = (await fleet.git('diff', '--name-only', 'main', 'fleet/last')).split('\n');
    assert.deepEqual(files, [...ids, 'last'].map((id) => `${id}.txt`).sort());
    await eventually(async () => (await rig.sandbox.processes()).length === 0);
  });
});
