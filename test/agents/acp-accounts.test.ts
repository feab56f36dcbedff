import assert from 'node:assert/strict';
import { signInToGitHub } from '../rig/vendors/copilot.ts';
import { assertFails, assertOk, describeAgentsOf } from './harness.ts';

describeAgentsOf('accounts', ['gemini', 'opencode', 'cursor'], (agent) => {
  const { vendor } = agent;
  const keyVariable = { gemini: 'GEMINI_API_KEY', opencode: 'SCRIPTED_API_KEY', cursor: 'CURSOR_API_KEY' }[
    vendor
  ];

  it("uses the account's login over an inherited key, and that key only without a login", async () => {
    process.env[keyVariable] = 'inherited';
    const work = agent.sandbox.addLogin(vendor, 'work');
    assertOk(await agent.run([], { account: work }));
    assertOk(await agent.run([], { account: agent.sandbox.addLogin(vendor, 'new', { signedIn: false }) }));

    assert.deepEqual(
      agent.model.requests.map(({ credential }) => credential),
      [work.credential, 'inherited'],
    );
  });

  it('tells how it is signed in, or how to sign in', async () => {
    assert.equal((await agent.adapter.authStatus()).mode, vendor === 'cursor' ? 'subscription' : 'api-key');

    // With these set, neither needs a login.
    delete process.env.GOOGLE_GEMINI_BASE_URL;
    delete process.env.OPENCODE_CONFIG_CONTENT;
    const { loggedIn, detail } = await agent.adapter.authStatus(
      agent.sandbox.addLogin(vendor, 'new', { signedIn: false }),
    );
    assert.equal(loggedIn, false);
    assert.match(
      detail!,
      /signed out.*Sign in with: \w+="[^"]+-new" (gemini|opencode auth login|cursor-agent login)$/,
    );
  });

  it('lists fast and slow models', async () => {
    const models = await agent.adapter.availableModels();
    assert.deepEqual(new Set(models.map(({ latencyClass }) => latencyClass)), new Set(['fast', 'slow']));
  });

  it("gives the terminal the account's folder and the conversation", async () => {
    const account = agent.sandbox.addLogin(vendor, 'work');
    const { args, env } = await agent.adapter.terminal!('the-id', { account });
    assert.match(args[0], /^--(resume|session)=the-id$/);
    assert.ok(Object.values(env).includes(account.configDir));
  });
});

describeAgentsOf('accounts', ['gemini'], (agent) => {
  it('bills no stored key for a mission that was routed to a subscription', async () => {
    const result = await agent.run([], { account: { vendor: 'gemini', loginOnly: true } });
    assertFails(result, 'auth', /bill an API key/);
    assert.equal(agent.model.requests.length, 0);
  });

  it('does not wait for a Google sign-in that has lapsed', async () => {
    const settings = {
      security: { auth: { selectedType: 'oauth-personal' } },
      privacy: { usageStatisticsEnabled: false },
    };
    agent.sandbox.write(agent.sandbox.home, { '.gemini/settings.json': JSON.stringify(settings) });
    assert.match((await agent.adapter.authStatus()).detail!, /signed out.*Sign in with: gemini$/);
  });
});

describeAgentsOf('accounts', ['copilot'], (agent) => {
  it('tells a provider of its own from a subscription, and from no login', async () => {
    assert.equal((await agent.adapter.authStatus()).mode, 'custom-provider');

    await signInToGitHub(process.env, 40);
    assert.equal((await agent.adapter.authStatus()).mode, 'subscription');
    assert.equal((await agent.adapter.authStatus({ vendor: 'copilot', loginOnly: true })).loggedIn, true);
    const models = await agent.adapter.availableModels();
    assert.equal(models.find(({ id }) => id === 'gpt-5-mini')?.latencyClass, 'fast', JSON.stringify(models));

    delete process.env.GH_TOKEN;
    assert.match((await agent.adapter.authStatus()).detail!, /signed out.*copilot login$/);
  });
});
