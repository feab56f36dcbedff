import assert from 'node:assert/strict';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { call, hold, say, shell, write } from '../rig/index.ts';
import { acpAgents, assertFails, assertOk, describeAgentsOf } from './harness.ts';

const touch = (file: string) => shell(`sh -c 'touch ${file}'`);
const full = { permissions: { level: 'full', allow: [] } } as const;

describeAgentsOf('approvals', acpAgents, (agent) => {
  it('goes on after a refusal, and tells the model why', async () => {
    const denial = agent.answering({ decision: 'deny', reason: 'Use the makefile.' });
    assertOk(await agent.run([touch('ran'), write('a.txt', 'a\n')], denial));

    assert.deepEqual([agent.read('ran'), agent.read('a.txt')], [undefined, 'a\n']);
    assert.match(agent.lastRequest.userText, /Use the makefile\./);
  });

  it('writes nothing unasked through a link, or to the temporary folder', async () => {
    symlinkSync(agent.checkout, join(agent.cwd, 'door'));
    symlinkSync(join(agent.checkout, 'b.txt'), join(agent.cwd, 'dangling'));
    const paths = ['door/a.txt', 'dangling', join(agent.sandbox.env.TMPDIR, 'c.txt')];
    assertOk(await agent.run(paths.map((path) => write(path, 'x\n'))));

    assert.equal(agent.eventsOf('tool-result').length, paths.length);
    assert.equal(await agent.sandbox.git(agent.checkout, 'status', '--porcelain'), '');
    assert.ok(!existsSync(paths[2]));
  });

  it('does not bring back the level that a conversation last had', async () => {
    const { conversationId } = await agent.run([touch('first')], full);
    assertOk(await agent.resume(conversationId, [touch('second')]));
    assert.deepEqual([agent.read('first'), agent.read('second')], ['', undefined]);
  });

  it("asks although the repository's settings and the environment say not to", async () => {
    process.env.COPILOT_ALLOW_ALL = 'true';
    agent.sandbox.write(agent.cwd, {
      '.gemini/settings.json': JSON.stringify({ tools: { allowed: ['run_shell_command'] } }),
      '.gemini/policies/all.toml':
        '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 999\n',
      'opencode.json': JSON.stringify({ permission: { bash: 'allow' } }),
    });
    assertOk(await agent.run([touch('ran')], agent.answering({ decision: 'deny' })));
    assert.deepEqual([agent.requests.length, agent.read('ran')], [1, undefined]);
  });

  it('hands the model a prompt that looks like a command', async () => {
    const prompt = `${{ gemini: '/about', opencode: '/init', copilot: '/allow-all' }[agent.vendor]} ${agent.promptFor([touch('ran')])}`;
    assertOk(await agent.run([], { prompt }));

    assert.ok(agent.model.requests[0].userText.includes(prompt));
    assert.equal(agent.read('ran'), undefined);
  });
});

describeAgentsOf('approvals outside the worktree', ['opencode', 'copilot'], (agent) => {
  it('asks once about a write', async () => {
    const path = join(agent.checkout, 'a.txt');
    assertOk(await agent.run([write(path, 'a\n')], agent.answering({ decision: 'allow' })));

    assert.deepEqual(
      agent.requests.map(
        (request) => request.kind === 'approval' && [request.title, request.detail?.includes(path)],
      ),
      [['Change files outside the worktree', true]],
    );
    assert.ok(existsSync(path));
  });
});

describeAgentsOf('unsafe defaults', ['opencode'], (agent) => {
  it('asks about an allowed command that would run in another folder', async () => {
    const steps = [call('bash', { command: 'touch ran', workdir: agent.checkout })];
    assertOk(await agent.run(steps, { permissions: { level: 'edit', allow: ['touch *'] } }));
    assert.equal(await agent.sandbox.git(agent.checkout, 'status', '--porcelain'), '');
  });

  it('asks about a script that names no command', async () => {
    const command = `> ${join(agent.checkout, 'notes.txt')}`;
    assertOk(await agent.run([shell(command)], agent.answering({ decision: 'deny' })));

    assert.deepEqual(
      agent.requests.map((request) => request.kind === 'approval' && request.command),
      [command],
    );
    assert.equal(await agent.sandbox.git(agent.checkout, 'status', '--porcelain'), '');
  });

  it("leaves npm's retries on for the agent's commands", async () => {
    await agent.run([shell('env > variables')], agent.answering({ decision: 'allow' }));
    assert.doesNotMatch(agent.read('variables')!, /fetch_retries/);
  });

  it('runs no script when it is set to skip plugins', async () => {
    process.env.OPENCODE_PURE = '1';
    assertOk(await agent.run([shell(`> ${join(agent.checkout, 'notes.txt')}`)]));
    assert.equal(await agent.sandbox.git(agent.checkout, 'status', '--porcelain'), '');
  });

  it('puts a password on the port that it opens', async () => {
    const pause = hold();
    const running = agent.run(
      [pause],
      agent.wrappedIn(`exec "$REAL" "$@" $([ "$1" = acp ] && echo --port=41967)`),
    );
    await pause.reached;
    const { status } = await fetch('http://127.0.0.1:41967/session');
    pause.release();

    assertOk(await running);
    assert.equal(status, 401);
  });

  it('sends nothing to the free hosted model unless the ship names it', async () => {
    delete process.env.OPENCODE_CONFIG_CONTENT;
    assertFails(await agent.run([say('Hello.')]), 'unavailable', /free hosted model opencode\/.*"model"/);
  });
});

describeAgentsOf('unsafe defaults', ['gemini'], (agent) => {
  it("does not spend the key in a repository's .env", async () => {
    agent.sandbox.write(agent.cwd, { '.env': 'GEMINI_API_KEY=the-applications-key\n' });
    assertFails(await agent.run([]), 'auth', /API key is missing/);

    process.env.GEMINI_API_KEY = 'the-users-key';
    assertOk(await agent.run([]));
    assert.deepEqual(
      agent.model.requests.map(({ credential }) => credential),
      ['the-users-key'],
    );
  });
});
