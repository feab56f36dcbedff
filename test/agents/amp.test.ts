import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { call, fail, hold, say, shell, think, write } from '../rig/index.ts';
import { standIns } from '../rig/stand-ins/index.ts';
import { Agent, assertFails, assertOk } from './harness.ts';

const account = standIns.amp;

describe('the amp adapter', () => {
  const agent = new Agent('amp');
  beforeEach(() => agent.setUp());
  afterEach(() => agent.tearDown());
  const run = (steps, options = {}) => agent.run(steps, { account, ...options });
  const outcomes = () => agent.eventsOf('tool-result').map(({ ok }) => ok);
  const patch = (...lines) =>
    call('apply_patch', { patchText: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') });

  it('reports thinking, tools and usage, and leaves no file of its own', async () => {
    const result = await run([
      think('Hm.'),
      write('new.txt', 'New\n'),
      shell('cat new.txt'),
      say('Made it.'),
    ]);
    assert.deepEqual([result.text, agent.prose('thinking')], ['Made it.', 'Hm.']);
    assert.deepEqual(
      agent.eventsOf('tool').map(({ detail, path }) => [detail, path]),
      [
        ['new.txt', join(agent.cwd, 'new.txt')],
        ['cat new.txt', undefined],
      ],
    );
    assert.equal(agent.eventsOf('tool-result')[1].output, 'New\n');
    assert.deepEqual([result.usage.inputTokens, result.usage.outputTokens], [300, 30]);
    assert.deepEqual(readdirSync(agent.sandbox.env.TMPDIR), []);
  });

  it('lets it read through the shell at read-only, and no more', async () => {
    const reading = [
      'cat notes.txt | wc -l',
      "sed -n '1,2p' notes.txt",
      'git log -1',
      "find . -name '*.txt'",
      'wc -l *',
      'git log -1 -- ./*.txt',
    ];
    const writing = [
      'cat notes.txt > ran',
      'ls; touch ran',
      "sed -n 'w ran' notes.txt",
      'sed -n 1p -i notes.txt',
      'git diff --output=ran',
      'find . -delete',
      'rg --pre=touch one',
      'rg one *',
      'find . "-"d*',
      'echo $(touch ran)',
    ];
    await run([...reading, ...writing].map(shell), { permissions: { level: 'read-only', allow: ['*'] } });
    assert.deepEqual(outcomes(), [...reading.map(() => true), ...writing.map(() => false)]);
  });

  it('asks about every path of a patch, other folders and unknown tools', async () => {
    const steps = [
      patch('*** Update File: notes.txt', '*** Move to: moved.txt'),
      shell('node --version | tail -1'),
      patch('*** Update File: notes.txt', '*** Move to: ../moved.txt'),
      patch('*** Add File: fine.txt', '*** Delete File: .git'),
      call('create_file', { path: '~/.profile' }),
      call('shell_command', { command: 'node --version', workdir: agent.checkout }),
      call('upload_thread_file', { path: 'notes.txt' }),
    ];
    await run(steps, {
      permissions: { level: 'edit', allow: ['node --version'] },
      ...agent.answering({ decision: 'deny', reason: 'Not today.' }),
    });
    assert.deepEqual(outcomes(), [true, true, false, false, false, false, false]);
    assert.equal(agent.requests.length, 5);
    assert.match(agent.lastRequest.text, /Not today\./);
  });

  it("keeps the user's own rejections, and does not pretend to a level that the repository overrides", async () => {
    const rules = (action) =>
      `// Mine\n{ "amp.permissions": [{ "tool": "shell_command", "action": "${action}" }] }`;
    agent.sandbox.write(agent.sandbox.home, { '.config/amp/settings.json': rules('reject') });
    await run([shell('ls')]);
    assert.deepEqual(outcomes(), [false]);
    agent.sandbox.write(agent.cwd, { '.amp/settings.json': rules('allow') });
    assertFails(await run([]), 'unavailable', /settings\.json sets permissions/);
  });

  it('answers a steer that comes with the last reply', async () => {
    const pause = hold();
    const running = run([pause, say('First.')]);
    await pause.reached;
    const delivery = agent.adapter.steer(await agent.conversationId(), agent.promptFor([say('Second.')]));
    pause.release();
    await delivery;
    assert.equal((await running).text, 'Second.');
  });

  it('skips garbled and unknown messages', async () => {
    const noise = `echo '{"type":"assistant"}'; echo '{"type":"new"}'; echo '{"half'`;
    const { command } = agent.wrappedIn(
      `[ "$1" = usage ] || { ${noise}; }; exec ${account.command} "$@"`,
    ).account;
    const result = await run([say('Clear.')], { account: { ...account, command } });
    assert.deepEqual([result.status, result.text, agent.eventsOf('note').length], ['ok', 'Clear.', 2]);
  });

  it('ends a turn whose last reply has no stop reason, and counts tokens that only the result has', async () => {
    const reply = {
      type: 'assistant',
      message: { content: [{ type: 'text', text: 'Done.' }], stop_reason: null },
    };
    const result = { type: 'result', subtype: 'success', usage: { input_tokens: 7, output_tokens: 3 } };
    const terse = agent.wrappedIn(
      `[ "$1" = usage ] && exit; echo '${JSON.stringify(reply)}'; cat > /dev/null; echo '${JSON.stringify(result)}'`,
    );
    const { status, text, usage } = await run([], terse);
    assert.deepEqual([status, text, usage.inputTokens, usage.outputTokens], ['ok', 'Done.', 7, 3]);
  });

  it('tells failures apart', async () => {
    for (const kind of ['auth', 'limit', 'overloaded']) assertFails(await run([fail(kind)]), kind, /^Amp/);
    assertFails(await agent.resume('T-gone', [], { account }), 'lost-conversation', /not found/);
    assertFails(await agent.run([]), 'unavailable', /npm install -g @ampcode\/cli/);
    const old = agent.wrappedIn(
      `[ "$1" = usage ] && exit; echo "error: unknown option '--executor'" >&2; exit 1`,
    );
    assertFails(await run([], old), 'unavailable', /older than 0\.0\.\d+/);
  });

  it('prefers a stored login to an inherited key, and never starts with neither', async () => {
    const options = {
      account: { vendor: 'amp', command: account.command, configDir: join(agent.sandbox.home, 'work') },
    };
    assertFails(await run([], options), 'auth', /XDG_DATA_HOME=".*work" amp login/);
    process.env.AMP_API_KEY = 'inherited';
    assertOk(await run([], options));
    agent.sandbox.write(options.account.configDir, { 'amp/secrets.json': '{"apiKey":"stored"}' });
    assertOk(await run([], options));
    assert.deepEqual(
      agent.model.requests.map(({ credential }) => credential),
      ['inherited', 'stored'],
    );
  });
});
