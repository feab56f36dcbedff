import assert from 'node:assert/strict';
import { eventually, fail, hold, say, shell, shellWithApproval, write } from '../rig/index.ts';
import { assertFails, assertOk, describeAgents } from './harness.ts';

describeAgents('steer and stop', (agent) => {
  const allowAll = { permissions: { level: 'edit', allow: ['sh *'] } } as const;

  it('delivers a steer within the turn, and says so only then', async () => {
    agent.sandbox.write(agent.cwd, { 'wait.sh': 'touch waiting; until [ -e go ]; do sleep 0.05; done' });
    const running = agent.run([shell('sh wait.sh'), say('Unsteered.')], allowAll);
    await eventually(() => agent.read('waiting') !== undefined);

    const message = agent.promptFor([write('steered.txt', 'yes\n'), say('Steered.')]);
    const delivery = agent.adapter.steer!(await agent.conversationId(), message).then(() => agent.read('go'));
    await agent.sandbox.processes();
    agent.sandbox.write(agent.cwd, { go: 'now' });

    assert.equal(await delivery, 'now');
    assert.equal((await running).text, 'Steered.');
    assert.equal(agent.read('steered.txt'), 'yes\n');
  });

  it('answers a steer that comes during the last words', async () => {
    const running = agent.run([say('Nearly done. '.repeat(30), { delayMs: 100 })]);
    await eventually(() => agent.prose());
    await agent.adapter.steer!(await agent.conversationId(), agent.promptFor([say('Steered.')]));

    const result = await running;
    assertOk(result);
    assert.equal(result.text, 'Steered.');
    assert.match(agent.prose(), /\n\nSteered\.$/);
  });

  it('rejects a steer that the turn never took', async () => {
    const running = agent.run([shellWithApproval('node --eval 0')], {
      onRequest: (request) => new Promise(() => agent.requests.push(request)),
    });
    await eventually(() => agent.requests.length);
    const id = await agent.conversationId();
    const rejected = assert.rejects(agent.adapter.steer!(id, 'Too late.'));
    await agent.adapter.stop!(id);

    await rejected;
    await assert.rejects(agent.adapter.steer!(id, 'Later still.'), /no turn under way/);
    assert.equal((await running).status, 'stopped');
    assert.ok(agent.model.requests.every(({ text }) => !text.includes('Too late.')));
  });

  it('stops in the middle of a command, ends it, and can resume', async () => {
    const running = agent.run([shell(`sh -c 'touch started; sleep 600'`)], allowAll);
    await eventually(() => agent.read('started') !== undefined);
    await agent.adapter.stop!(await agent.conversationId());

    const stopped = await running;
    assert.equal(stopped.status, 'stopped');
    await eventually(async () => (await agent.sandbox.processes()).length === 0);
    assertOk(await agent.resume(stopped.conversationId, []));
    assert.match(agent.lastRequest.body, /touch started/);
  });

  it('withdraws an open approval on stop', async () => {
    const stop = new AbortController();
    let withdrawn: AbortSignal | undefined;
    const result = await agent.run([shellWithApproval(`sh -c 'touch ran'`)], {
      signal: stop.signal,
      async onRequest(_, signal) {
        withdrawn = signal;
        stop.abort();
        return new Promise(() => {});
      },
    });

    assert.equal(result.status, 'stopped');
    assert.equal(withdrawn?.aborted, true);
    assert.equal(agent.read('ran'), undefined);
  });

  it('stops a CLI that hangs and ignores signals', async () => {
    const stop = new AbortController();
    const hung = agent.wrappedIn(`trap '' TERM INT; touch hung; exec sleep 600`);
    const running = agent.run([], { ...hung, signal: stop.signal });
    await eventually(() => agent.read('hung') !== undefined);
    stop.abort();

    assert.equal((await running).status, 'stopped');
    await eventually(async () => (await agent.sandbox.processes()).length === 0);
  });

  it('fails a turn that outlasts its time limit', async () => {
    assertFails(await agent.run([hold()], { timeoutMs: 1000 }), 'timeout', /within 1 s/);
  });

  it('does not hang on a steer when the turn fails', async () => {
    const pause = hold();
    const running = agent.run([pause, fail('overloaded')]);
    await pause.reached;
    const steer = agent.adapter.steer!(await agent.conversationId(), 'Hurry.');
    pause.release();

    await Promise.allSettled([steer]);
    assertFails(await running, 'overloaded', /./);
  });

  it("hands its environment to the agent's commands", async () => {
    process.env.FLEET_RUN_MARK = 'run-7';
    assertOk(await agent.run([shell(`sh -c 'echo $FLEET_RUN_MARK > mark'`)], allowAll));
    assert.equal(agent.read('mark'), 'run-7\n');
  });
});
