import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { assertOk, describeAgents } from './harness.ts';

describeAgents('accounts', (agent) => {
  const { vendor } = agent;
  const [keyVariable, ...otherVariables] = {
    'claude-code': ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'],
    codex: ['OPENAI_API_KEY', 'CODEX_API_KEY', 'CODEX_ACCESS_TOKEN'],
  }[vendor];
  const signedOut = () => agent.sandbox.addLogin(vendor, 'new', { signedIn: false });
  const filesHolding = (text: string) =>
    spawnSync('grep', ['-rl', text, agent.sandbox.home], { encoding: 'utf8' }).stdout;

  it('reports a subscription', async () => {
    const { loggedIn, mode, plan } = await agent.adapter.authStatus();
    assert.deepEqual({ loggedIn, mode }, { loggedIn: true, mode: 'subscription' });
    assert.match(plan!, /max|plus/i);
  });

  it('reports a signed-out or missing folder, with the remedy', async () => {
    for (const account of [signedOut(), { vendor, configDir: join(agent.sandbox.home, 'missing') }]) {
      const { loggedIn, detail } = await agent.adapter.authStatus(account);
      assert.equal(loggedIn, false);
      assert.match(detail!, /login$/);
      assert.equal(await agent.adapter.quota(account), null);
    }
  });

  if (vendor === 'claude-code') {
    it("takes an inherited subscription's token, and no key, where only a login will do", async () => {
      Object.assign(process.env, { ANTHROPIC_API_KEY: 'key', CLAUDE_CODE_OAUTH_TOKEN: 'token' });
      assertOk(await agent.run([], { account: { ...signedOut(), loginOnly: true } }));
      assert.equal(agent.lastRequest.credential, 'token');
    });
  }

  it('lists models of both speeds, one the default, without spending a turn', async () => {
    const models = await agent.adapter.availableModels();
    assert.deepEqual(new Set(models.map(({ latencyClass }) => latencyClass)), new Set(['fast', 'slow']));
    assert.equal(models.filter((model) => model.default).length, 1);
    assert.deepEqual(agent.model.requests, []);
  });

  it("uses an account's own login, and reports its quota", async () => {
    const account = agent.sandbox.addLogin(vendor, 'work');
    const resetAt = new Date(Math.ceil(Date.now() / 1000 + 600) * 1000);
    agent.model.setQuota(account, { usedPercent: 42, resetAt });
    assertOk(await agent.run([], { account }));

    const quota = {
      vendor,
      allowed: true,
      windows: [{ label: '5-hour', usedPercent: 42, resetAt: resetAt.toISOString() }],
    };
    assert.equal(agent.lastRequest.credential, account.credential);
    assert.deepEqual(agent.eventsOf('quota').at(-1)?.quota, quota);
    // Claude Code asks its vendor's own host, which the rig cannot stand in for.
    if (vendor === 'codex') assert.deepEqual(await agent.adapter.quota(account), quota);
  });

  it('prefers a subscription to inherited credentials', async () => {
    for (const name of [keyVariable, ...otherVariables]) process.env[name] = 'made-up-inherited';
    assertOk(await agent.run([]));

    assert.equal(agent.lastRequest.credential, agent.sandbox.logins[vendor].credential);
    assert.equal((await agent.adapter.authStatus()).mode, 'subscription');
    assert.equal((await agent.adapter.terminal!('id', {})).env[keyVariable], undefined);
  });

  it('falls back on an inherited key, and stores it nowhere', async () => {
    process.env[keyVariable] = 'made-up-inherited';
    const account = signedOut();
    assertOk(await agent.run([], { account }));

    assert.equal(agent.lastRequest.credential, 'made-up-inherited');
    const status = await agent.adapter.authStatus(account);
    assert.equal(status.mode, 'api-key');
    assert.doesNotMatch(JSON.stringify([status, agent.events]), /made-up/);
    assert.equal(filesHolding('made-up-inherited'), '');
  });

  it("lets the account's own key win, and keeps the stored login", async () => {
    const account = { vendor, env: { [keyVariable]: 'made-up-chosen' } };
    assertOk(await agent.run([], { account }));
    assert.equal((await agent.adapter.authStatus(account)).mode, 'api-key');
    assertOk(await agent.run([]));

    const credentials = agent.model.requests.map(({ credential }) => credential);
    assert.deepEqual(credentials, ['made-up-chosen', agent.sandbox.logins[vendor].credential]);
    assert.equal(filesHolding('made-up-chosen'), '');
  });

  it("gives a terminal command that the CLI accepts, under the account's login", async () => {
    const account = agent.sandbox.addLogin(vendor, 'work');
    const options = {
      account,
      model: 'some-model',
      effort: 'low',
      permissions: { level: 'edit', allow: ['make *'] },
    } as const;
    const { conversationId } = await agent.run([], { account });
    const { command, args, env } = await agent.adapter.terminal!(conversationId, options);

    assert.ok(Object.values(env).includes(account.configDir));
    assert.ok(args.some((arg) => arg.endsWith(conversationId)));
    // With its arguments accepted, each CLI goes on to miss the terminal.
    const { stderr } = spawnSync(command, args, { env, cwd: agent.cwd, encoding: 'utf8' });
    assert.match(stderr, /not a terminal|provide a prompt|input must be provided/i);
  });
});
