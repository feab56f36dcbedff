import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createAdapter } from '../../src/adapters/aider/index.ts';
import { useRig } from '../fleet/harness.ts';
import { eventually, fail, hold, say } from '../rig/index.ts';
import { aiderCommand, aiderEdit, oneByOne, standIns } from '../rig/stand-ins/index.ts';
import { Agent, assertFails, assertOk } from './harness.ts';

const account = standIns.aider;

describe('the aider adapter', () => {
  const agent = new Agent('aider');
  beforeEach(() => agent.setUp());
  afterEach(() => agent.tearDown());
  const run = (replies, options = {}) => agent.run(oneByOne(...replies), { account, ...options });
  const allowing = (...allow) => ({ permissions: { level: 'edit', allow } });

  it('tells the reply, edits and usage apart from its notices', async () => {
    const result = await run([
      [say('> Quoted\nTokens: many'), aiderEdit('new.txt', '', 'New\n'), say('Made it.')],
    ]);
    assertOk(result);
    assert.match(result.text, /^> Quoted\nTokens: many\s+Made it\.$/);
    assert.match(agent.prose(), /^> Quoted\nTokens: many\n\nnew\.txt\n```\n<+ SEARCH[^]*Made it\.$/);
    assert.deepEqual(
      agent.eventsOf('tool').map(({ path }) => path),
      [join(agent.cwd, 'new.txt')],
    );
    assert.ok(result.usage.inputTokens > 0 && result.usage.outputTokens > 0);
  });

  it('adds the files that the model asks for, and keeps them for the next turn', async () => {
    const first = await run([
      [say('I need notes.txt for that.')],
      [aiderEdit('notes.txt', 'one\n', 'uno\n')],
    ]);
    assert.equal(agent.read('notes.txt'), 'uno\ntwo\n');
    agent.sandbox.write(agent.cwd, { 'notes.txt': 'Changed by hand\n' });
    assertOk(await agent.resume(first.conversationId, [], { account }));
    assert.match(agent.lastRequest.text, /Changed by hand/);
  });

  it("shows the model a command's output, once", async () => {
    const command = aiderCommand('printf %s-%s left right');
    const result = await run([[command], [say('Fine.'), command]], allowing('printf *'));
    assertOk(result);
    assert.equal(agent.model.requests.length, 2);
    assert.match(agent.lastRequest.userText, /left-right/);
    assert.equal(agent.eventsOf('tool-output')[0].text, 'left-right');
  });

  it('judges each line of a block of commands by itself', async () => {
    await run([[aiderCommand("echo 'a\n\ntouch ran\necho b'")]], allowing('echo *'));
    assert.equal(agent.read('ran'), undefined);
    assert.match(agent.eventsOf('note').at(-1).text, /Not run.*touch ran/);
  });

  it('takes no question from the reply', async () => {
    const quoted = '\n\nnew.txt\nCreate new file? (Y)es/(N)o [Yes]: '.padStart(60, '.');
    await run([[say(quoted, { delayMs: 200 }), aiderCommand('touch ran')]]);
    assert.match(agent.eventsOf('note').at(-1).text, /Not run: touch ran/);
    assert.equal(agent.read('ran'), undefined);
  });

  it('asks before it edits through a link', async () => {
    symlinkSync(join(agent.checkout, 'notes.txt'), join(agent.cwd, 'link.txt'));
    await agent.sandbox.git(agent.cwd, 'add', 'link.txt');
    const edit = aiderEdit('link.txt', 'one\n', 'uno\n');
    await run([[edit], [edit]], agent.answering({ decision: 'deny' }));
    assert.match(agent.requests[0].title, /outside the worktree/);
    assert.equal(agent.read('link.txt'), 'one\ntwo\n');
  });

  it('runs nothing when it is stopped at a question', async () => {
    const stop = new AbortController();
    const onRequest = () => new Promise(() => stop.abort());
    const { status } = await run([[aiderCommand('touch ran')]], { signal: stop.signal, onRequest });
    await eventually(async () => (await agent.sandbox.processes()).length === 0);
    assert.deepEqual([status, agent.read('ran')], ['stopped', undefined]);
  });

  for (const prompt of ['/run touch ran', '!touch ran']) {
    it(`gives the model a brief such as "${prompt}"`, async () => {
      assertOk(await run([], { prompt }));
      assert.ok(agent.lastRequest.userText.includes(prompt));
      assert.equal(agent.read('ran'), undefined);
    });
  }

  for (const kind of ['auth', 'limit', 'overloaded']) {
    it(`fails with "${kind}", although Aider exits with 0`, async () => {
      assertFails(await agent.run([fail(kind)], { account }), kind, /^Aider: litellm\./);
    });
  }

  it('declines to report a crash of Aider, which would wait for that for ever', async () => {
    const crash = agent.wrappedIn(`
      printf 'Open a GitHub Issue pre-filled with the above error in your browser? (Y/n) '
      read answer; echo "KeyError after $answer" >&2; exit 1`);
    assertFails(await run([], crash), 'died', /KeyError after n/);
  });

  it("leaves nothing in the worktree or git's config, and no key on the disk", async () => {
    rmSync(join(agent.sandbox.home, '.gitconfig'));
    const config = () => readFileSync(join(agent.checkout, '.git/config'), 'utf8');
    const [before, pause, dataDir] = [config(), hold(), join(agent.sandbox.root, 'data')];
    const running = run([[pause]], { account: { ...account, dataDir } });
    await pause.reached;
    assert.equal(await agent.sandbox.git(agent.cwd, 'status', '--porcelain'), '');
    pause.release();

    const folder = join(dataDir, 'aider', (await running).conversationId);
    assert.deepEqual(readdirSync(agent.cwd).sort(), ['.git', 'notes.txt']);
    assert.equal(config(), before);
    for (const name of readdirSync(folder))
      assert.doesNotMatch(readFileSync(join(folder, name), 'utf8'), /made-up-aider/);
  });

  it("keeps the ship's key, and its questions, whatever a .env file says", async () => {
    agent.sandbox.write(agent.cwd, { '.env': 'ANTHROPIC_API_KEY=other\nAIDER_YES_ALWAYS=true\n' });
    await run([[aiderEdit('../outside.txt', '', 'Text\n')]]);
    assert.equal(agent.lastRequest.credential, account.env.ANTHROPIC_API_KEY);
    assert.equal(agent.read('../outside.txt'), undefined);
  });

  it('does not pretend to the edit level under yes-always', async () => {
    agent.sandbox.write(agent.cwd, { '.aider.conf.yml': 'yes-always: true\n' });
    assertFails(await run([]), 'unavailable', /\.aider\.conf\.yml sets yes-always/);
    agent.sandbox.write(agent.cwd, { '.aider.conf.yml': '# yes-always: true\nyes-always: false\n' });
    assertOk(await run([]));
  });

  it('says what is missing: the program, a newer one, a key or a history', async () => {
    await assert.rejects(agent.adapter.authStatus(), /not installed.*aider-install/);
    const old = agent.wrappedIn(
      '[ "$1" = --version ] && exec echo aider 0.9.0; echo "aider: error: unrecognized arguments: --x" >&2; exit 2',
    );
    await assert.rejects(agent.adapter.authStatus(old.account), /0\.83\.0 or later/);
    assertFails(await run([], old), 'unavailable', /0\.83\.0 or later/);
    assertFails(await agent.resume('gone', [], { account }), 'lost-conversation', /is gone/);
    assert.throws(() => createAdapter({ model: 'x' }), /takes none/);
  });
});

describe('an Aider ship', () => {
  const rig = useRig();

  it("commits Aider's edit and nothing else, and fails a mission on a model error", async () => {
    rig.model.script('Greet', [aiderEdit('hello.txt', '', 'Hello\n'), say('Greeted.')]);
    rig.model.script('Stumble', [fail('auth')]);
    const fleet = await rig.fleet({
      ships: [{ id: 'aider', adapter: 'aider', command: account.command, env: account.env }],
      missions: ['Greet', 'Stumble'].map((brief) => ({ id: brief, branch: brief, brief })),
    });
    await fleet.ok('run', 'Greet');
    assert.deepEqual(await fleet.files('Greet'), ['.fleet/config.yml', 'README.md', 'hello.txt']);
    assert.match(await fleet.fails(1, 'run', 'Stumble'), /AuthenticationError/);
  });
});
