import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { fail, hold, say, write } from '../rig/index.ts';
import { assertFails, describeAgents } from './harness.ts';

describeAgents('failures', (agent) => {
  const { vendor } = agent;

  it('names the program, where it was sought and how to install it', async () => {
    const offPath = await agent.run([], { account: { vendor, env: { PATH: agent.cwd } } });
    assertFails(
      offPath,
      'unavailable',
      /not installed: "(claude|codex)" is not on PATH \(.*worktree\).*npm install -g @/,
    );
    const misplaced = await agent.run([], { account: { vendor, command: '/opt/none/agent' } });
    assertFails(misplaced, 'unavailable', /no program at \/opt\/none\/agent/);
  });

  it('says how to sign in', async () => {
    const account = agent.sandbox.addLogin(vendor, 'new', { signedIn: false });
    assertFails(
      await agent.run([], { account }),
      'auth',
      /signed out.*="[^"]+-new" (claude auth|codex) login$/,
    );
    assert.deepEqual(agent.model.requests, []);
  });

  it('tells a refused login', async () => {
    assertFails(await agent.run([fail('auth')]), 'auth', /refused.*login$/);
  });

  it('tells a limit, with its reset, and keeps the conversation', async () => {
    const resetAt = new Date(Math.ceil(Date.now() / 1000 + 7200) * 1000);
    const result = await agent.run([say('Starting.'), write('a.txt', 'a\n'), fail('limit', { resetAt })]);

    assertFails(result, 'limit', /limit/);
    assert.equal(result.failure?.resetAt, resetAt.toISOString());
    assert.equal(result.conversationId, await agent.conversationId());
    assert.equal(result.text, 'Starting.');
    assert.equal(agent.eventsOf('quota').at(-1)?.quota.allowed, false);
  });

  it('tells an overload', async () => {
    assertFails(await agent.run([fail('overloaded')]), 'overloaded', /overload|capacity/i);
  });

  it('tells a conversation that the agent does not know', async () => {
    for (const id of [randomUUID(), '--help'])
      assertFails(await agent.resume(id, []), 'lost-conversation', /session|conversation/);
  });

  it('tells a CLI that rejects its arguments', async () => {
    const result = await agent.run([], agent.wrappedIn('exec "$REAL" --from-the-future "$@"'));
    assertFails(result, 'unavailable', /--from-the-future.*older than [\d.]+, update it with: npm install/);
  });

  it('fails when the CLI dies in mid-turn', async () => {
    const pause = hold();
    const running = agent.run([pause]);
    await pause.reached;
    for (const { pid, command } of await agent.sandbox.processes()) {
      if (/app-server|stream-json/.test(command)) process.kill(pid, 'SIGKILL');
    }
    assertFails(await running, 'died', /ended by SIGKILL/);
  });

  it('names a folder that is gone', async () => {
    assertFails(await agent.run([], { cwd: join(agent.cwd, 'gone') }), 'other', /gone does not exist/);
  });
});
