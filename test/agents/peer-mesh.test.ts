import assert from 'node:assert/strict';
import { createAdapter } from '../../src/adapters/claude-code/index.ts';
import { conformanceChecks } from '../../src/conformance/index.ts';
import { call, hold, write } from '../rig/index.ts';
import { assertOk, describeAgents } from './harness.ts';
import { rigSubject } from './rig-subject.ts';

const send = (to: string, message: string) => call('SendMessage', { to, message, summary: 'News' });

describe('claude-code: with peerMesh on', () => {
  it("carries one mission's message to another", async () => {
    const checks = await conformanceChecks(() =>
      rigSubject('claude-code', {
        options: { peerMesh: true },
        word: (step) => (step.kind === 'message' ? send(step.missionId, step.text) : undefined),
      }),
    );
    await checks.find(({ name }) => name.startsWith('peerMesh'))!.run();
  });

  it('takes only true or false', () => {
    assert.throws(() => createAdapter({ peerMesh: 'no' }), /peerMesh is true or false/);
  });
});

describeAgents(
  'with peerMesh off',
  (agent) => {
    it('can neither send a message nor be sent one', async () => {
      const pause = hold();
      const receiver = agent.promptFor([pause, write('a.txt', 'a\n')]);
      const receiving = agent.adapter.run({ prompt: receiver, cwd: agent.cwd });
      await pause.reached;
      assert.doesNotMatch(agent.lastRequest.body, /"name":"(SendMessage|ListAgents)"/);

      const { pid } = (await agent.sandbox.processes()).find(({ command }) =>
        command.includes('stream-json'),
      )!;
      agent.adapter = createAdapter({ peerMesh: true });
      assertOk(await agent.run([send(`uds:${agent.sandbox.env.TMPDIR}/cc-socks/${pid}.sock`, 'Psst.')]));
      assert.match(agent.eventsOf('tool-result')[0].output!, /"success":true/);
      pause.release();

      assertOk(await receiving);
      assert.equal(agent.lastRequest.phrase, receiver);
      assert.doesNotMatch(agent.lastRequest.text, /Psst/);
    });
  },
  ['claude-code'],
);
