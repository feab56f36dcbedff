import assert from 'node:assert/strict';
import type { QuotaSnapshot } from '../core/adapter/contract.ts';
import { assertOk, say, write, type Rule, type Trial } from './trial.ts';

/** One rule for each capability that an adapter may declare. */
export const capabilities: Rule[] = [
  {
    name: 'resume: continues the same conversation',
    appliesTo: ({ capabilities }) => capabilities.resume,
    async check(trial) {
      const { adapter } = trial;
      const secret = 'The word is heron.';
      const first = await adapter.run(trial.task(`${secret} ${await trial.cue(say('Noted.'))}`));
      assertOk(first);
      assert.ok(first.conversationId, 'The result names no conversation.');

      const { prompt: cue, ...options } = trial.task(await trial.cue(say('Still here.')));
      const second = await adapter.resume(first.conversationId, cue, options);
      assertOk(second);
      assert.equal(second.conversationId, first.conversationId, 'It started another conversation.');
      assert.ok(second.text.includes('Still here.'), `The result lacks the new last words: ${second.text}`);
      await trial.assertHeard(cue, secret, 'The agent had lost the first turn.');
    },
  },
  {
    name: 'stream: reports while the agent works, and ends with the result',
    appliesTo: ({ capabilities }) => capabilities.stream,
    async check(trial) {
      const turn = await trial.pause([say('Starting.\n'), write(trial.cwd, 'note.txt')], [say('Finished.')]);
      const prose = (): string => turn.events.map((it) => (it.type === 'text' ? it.text : '')).join('');
      await trial.eventually(() => prose().includes('Starting.'), 'No text came while the agent worked.');
      turn.release();

      assertOk(await turn.result);
      assert.deepEqual(
        prose().match(/Starting|Finished/g),
        ['Starting', 'Finished'],
        'Text was lost or repeated.',
      );
    },
  },
  {
    name: 'steer: gets a message to the agent within its turn',
    appliesTo: ({ capabilities }) => capabilities.steer === 'mid-run',
    async check(trial) {
      const turn = await trial.pause([], [write(trial.cwd, 'note.txt'), say('Unsteered.')]);
      const message = await trial.cue(say('Steered.'));
      const delivery = trial.adapter.steer?.(await turn.conversationId(), message);
      turn.release();

      const [result] = await Promise.all([turn.result, delivery]);
      assertOk(result);
      await trial.assertHeard(turn.cue, message, 'The message never reached the agent.');
    },
  },
  {
    name: 'quota: reports what is used, and when none is left',
    appliesTo: ({ capabilities }) => capabilities.quota,
    async check(trial) {
      const { adapter, subject } = trial;
      assert.ok('useQuota' in subject, 'To check the quota, the subject needs useQuota().');
      for (const percent of [40, 100]) {
        await subject.useQuota?.(percent);
        const quota = (await adapter.quota(subject.account)) ?? (await quotaFromTurn(trial));
        const matches = quota?.windows.some(({ usedPercent }) => Math.round(usedPercent) === percent);
        assert.ok(
          matches && quota?.allowed === percent < 100,
          `With ${percent}% used, the quota is ${JSON.stringify(quota)}.`,
        );
      }
    },
  },
  {
    name: "peerMesh: carries one agent's message to another",
    appliesTo: ({ capabilities }) => capabilities.peerMesh,
    async check(trial) {
      const text = 'The schema has changed.';
      const mission = { id: 'receiver', branch: 'fleet/receiver', agent: trial.adapter.vendor, depends: [] };
      const receiver = await trial.pause([], [write(trial.cwd, 'note.txt'), say('Finished.')], { mission });
      const conversationId = await receiver.conversationId();
      assertOk(
        await trial.run([{ kind: 'message', missionId: mission.id, conversationId, text }, say('Sent.')]),
      );
      receiver.release();

      assertOk(await receiver.result);
      await trial.assertHeard(receiver.cue, text, 'The message never reached the other agent.');
    },
  },
];

/** Some vendors tell the quota only along with the model's replies. */
async function quotaFromTurn(trial: Trial): Promise<QuotaSnapshot | null> {
  let quota: QuotaSnapshot | null = null;
  await trial.run([say('Counted.')], {
    onEvent(event) {
      if (event.type === 'quota') quota = event.quota;
    },
  });
  return quota;
}
