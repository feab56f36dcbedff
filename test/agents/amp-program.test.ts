import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { turnArgs } from '../../src/adapters/amp/cli.ts';
import { startDelegate } from '../../src/adapters/amp/delegate.ts';
import { turnSettings } from '../../src/adapters/amp/settings.ts';
import { Agent, assertFails } from './harness.ts';

const command = join(
  import.meta.dirname,
  `../rig/node_modules/@ampcode/cli-${process.platform}-${process.arch}/amp`,
);

describe('the real Amp, short of a turn', () => {
  const agent = new Agent('amp');
  const key = 'sgamp_made-up';
  const service = createServer((request, response) => {
    const isKnown = request.headers.authorization === `Bearer ${key}`;
    const result = request.url.includes('Balance')
      ? { displayText: 'Signed in as **user@example.test**' }
      : [];
    const refusal = { ok: false, error: { code: 'auth-required' } };
    response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify(isKnown ? { ok: true, result } : refusal));
  });
  const amp = (args, env = {}) =>
    execa(command, args, { cwd: agent.cwd, env, stdin: 'ignore', reject: false });

  before(() => once(service.listen(0, '127.0.0.1'), 'listening'));
  after(() => void service.close());
  beforeEach(async () => {
    await agent.setUp();
    Object.assign(process.env, {
      AMP_URL: `http://127.0.0.1:${service.address().port}`,
      AMP_SKIP_UPDATE_CHECK: '1',
    });
  });
  afterEach(() => agent.tearDown());

  it('lists every flag and mode that Fleet passes', async () => {
    const { stdout: help } = await amp(['--help']);
    const flags = turnArgs({ model: 'low' }, 'settings.json').map((arg) => arg.split('=')[0]);
    for (const flag of flags) assert.match(help, new RegExp(`^  (-\\w, )?${flag}( |$)`, 'm'));
    const modes = (await agent.adapter.availableModels()).map(({ id }) => id);
    assert.ok(help.includes(`agent mode (${modes.join(', ')}`));
  });

  it('tells whether it is signed in, and starts no login', async () => {
    const account = { vendor: 'amp', command };
    assert.deepEqual(await agent.adapter.authStatus({ ...account, env: { AMP_API_KEY: key } }), {
      loggedIn: true,
      mode: 'api-key',
      detail: 'Signed in as user@example.test',
    });
    assert.equal(
      (await agent.adapter.authStatus({ ...account, env: { AMP_API_KEY: 'sgamp_wrong' } })).loggedIn,
      false,
    );
    assertFails(await agent.run([], { account }), 'auth', /amp login/);
  });

  it("obeys Fleet's delegate, and refuses once Fleet is gone", async () => {
    const calls = [];
    const delegate = await startDelegate(agent.sandbox.root, async (tool, input) => {
      calls.push([tool, input]);
      return { decision: input.command === 'ls' ? 'allow' : 'deny' };
    });
    agent.sandbox.write(agent.sandbox.root, {
      'amp.json': JSON.stringify(turnSettings({}, delegate.program)),
    });
    const actionFor = async (shellCommand) => {
      const settings = `--settings-file=${join(agent.sandbox.root, 'amp.json')}`;
      const args = [settings, 'permissions', 'test', '--json', 'shell_command', '--command', shellCommand];
      return JSON.parse((await amp(args, { AMP_API_KEY: key })).stdout).action;
    };

    const actions = [await actionFor('ls'), await actionFor('node -e 1')];
    delegate.close();
    assert.deepEqual([...actions, await actionFor('ls')], ['allow', 'reject', 'reject']);
    assert.deepEqual(calls[0], ['shell_command', { command: 'ls' }]);
  });
});
