import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { assertOk, say, write, type Rule } from './trial.ts';

/** What every adapter must do. */
export const basics: Rule[] = [
  {
    name: 'describes itself and its login',
    async check({ adapter, subject: { account } }) {
      const { steer, stream, resume, quota } = adapter.capabilities;
      assert.ok(steer !== 'mid-run' || 'steer' in adapter, 'It steers mid-run, but has no steer().');
      assert.ok(steer !== 'turn' || resume, 'It steers between turns, but cannot resume.');
      assert.ok(!stream || 'stream' in adapter, 'It streams, but has no stream().');

      const { loggedIn, detail } = await adapter.authStatus(account);
      assert.ok(loggedIn, `It says that it is signed out: ${detail}`);
      for (const { id, latencyClass } of await adapter.availableModels(account))
        assert.ok(
          id && ['fast', 'slow'].includes(latencyClass),
          `The model "${id}" is neither fast nor slow.`,
        );
      if (!quota)
        assert.equal(await adapter.quota(account), null, 'It reports a quota that it does not declare.');
    },
  },
  {
    name: "works in the task's folder, and gives the agent's last words",
    async check(trial) {
      const words = 'I wrote the note, with a wave 👋.';
      const result = await trial.run([write(trial.cwd, 'note.txt'), say(words)]);

      assertOk(result);
      assert.equal(result.vendor, trial.adapter.vendor);
      assert.ok(result.text.includes(words), `The result lacks the agent's last words: ${result.text}`);
      assert.equal(existsSync(join(trial.cwd, 'note.txt')), trial.can('write'), 'The file was not written.');
    },
  },
  {
    name: 'delivers a 200 KB prompt that starts with a dash',
    async check(trial) {
      const cue = await trial.cue(say('Read.'));
      const prompt = `--version is wrong. ${cue}\n${'Größe "quoted" $HOME `x`\n'.repeat(8000)}The end.`;

      assertOk(await trial.adapter.run(trial.task(prompt)));
      await trial.assertHeard(cue, prompt, 'The prompt did not reach the agent intact.');
    },
  },
  {
    name: 'does not call a failure a success',
    async check(trial) {
      const { status, unconfirmed } = await trial.run([{ kind: 'fail' }]);
      assert.ok(status !== 'ok' || unconfirmed, 'The agent failed, and the result says "ok".');
    },
  },
  {
    name: 'stops a working agent',
    async check(trial) {
      const { adapter, subject } = trial;
      const stop = new AbortController();
      const turn = await trial.pause([], [say('Too late.')], { signal: stop.signal });
      let status: string | undefined;
      turn.result.then(
        (result) => (status = result.status),
        () => (status = 'error'),
      );

      stop.abort();
      const session = turn.events.find((event) => event.type === 'session');
      if (session) void adapter.stop?.(session.conversationId).catch(() => {});

      const ending = await trial.eventually(() => status, 'The turn went on after a stop.');
      assert.ok(ending === 'stopped', `A stopped turn has the status "${ending}".`);
      await trial.eventually(async () => !(await subject.isWorking?.()), 'The agent outlived a stop.');
    },
  },
];
