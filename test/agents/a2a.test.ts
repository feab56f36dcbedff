import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createA2AAdapter, createAdapter } from '../../src/adapters/a2a/index.ts';
import { useRig } from '../fleet/harness.ts';
import { startA2AServer, wireVersions } from '../rig/a2a.ts';
import { ask, call, eventually, fail, hold, say, write } from '../rig/index.ts';

describe('the a2a adapter', () => {
  const servers = [];
  afterEach(() => Promise.all(servers.splice(0).map((server) => server.stop())));
  const rig = useRig({ installed: [] });
  const token = 'made-up-a2a-token';
  const account = { vendor: 'a2a', env: { A2A_TOKEN: token } };

  const answering = (text) => async () => ({ decision: 'answer', answers: [text] });

  async function setUp(options = {}) {
    const server = await startA2AServer(rig.model, options);
    servers.push(server);
    const adapter = createA2AAdapter({ agentUrl: server.url });
    const cwd = await rig.sandbox.createRepo();
    const events = [];
    const run = (steps, task = {}) => {
      rig.model.script('the job', steps);
      return adapter.run({ prompt: 'Do the job', cwd, onEvent: (event) => events.push(event), ...task });
    };
    const said = () => events.flatMap((event) => (event.type === 'text' ? event.text : [])).join('');
    return { server, adapter, cwd, events, run, said };
  }

  for (const wire of wireVersions) {
    for (const streaming of [true, false]) {
      describe(`with a v${wire} server that ${streaming ? 'streams' : 'is polled'}`, () => {
        it('shows each thing once, joins the chunks of a file, and resumes', async () => {
          const { adapter, cwd, run, said } = await setUp({ wire, streaming });
          const result = await run([say('On it.'), write('docs/é.md', 'Größe\n'), say('Wrote it.')]);
          assert.deepEqual([result.status, result.text], ['ok', 'Wrote it.']);
          assert.equal(said(), 'On it.\n\nWrote it.');
          assert.equal(readFileSync(join(cwd, 'docs/é.md'), 'utf8'), 'Größe\n');

          const next = await adapter.resume(result.conversationId, 'And more', { cwd });
          assert.deepEqual([next.status, next.conversationId], ['ok', result.conversationId]);
          assert.equal(rig.model.requests.at(-1).userText, 'Do the job\nAnd more');
        });

        it('puts each question to the user once, and passes the answer on', async () => {
          const { run } = await setUp({ wire, streaming });
          const asked = [];
          const onRequest = async ({ questions }) => {
            asked.push(questions[0].text);
            return { decision: 'answer', answers: [`Answer ${asked.length}`] };
          };
          const result = await run([ask('Colour?'), ask('Size?'), say('Thanks.')], { onRequest });
          assert.deepEqual([result.status, result.text, asked], ['ok', 'Thanks.', ['Colour?', 'Size?']]);
          assert.equal(rig.model.requests.at(-1).userText, 'Do the job\nAnswer 1\nAnswer 2');
        });

        it('cancels the task on a stop, and writes none of its files', async () => {
          const { server, cwd, run } = await setUp({ wire, streaming });
          const [pause, stop] = [hold(), new AbortController()];
          const running = run([write('half.txt', 'Half'), pause], { signal: stop.signal });
          await pause.reached;
          stop.abort();
          assert.equal((await running).status, 'stopped');
          await eventually(() => server.cancelled.length === 1);
          assert.ok(!existsSync(join(cwd, 'half.txt')));
        });
      });
    }

    const mishaps = {
      'a dropped connection': (server) => server.dropConnections(),
      'a garbled event': (server) => server.inject('data: {"half\n\n'),
    };
    for (const [mishap, cause] of Object.entries(mishaps)) {
      it(`loses and repeats nothing after ${mishap} on v${wire}`, async () => {
        const { server, cwd, run, said } = await setUp({ wire });
        const pause = hold();
        const running = run([
          say('One.'),
          write('a', 'AA'),
          pause,
          say('Two.'),
          write('b', 'BB'),
          say('Three.'),
        ]);
        await pause.reached;
        await eventually(said);
        const calls = server.authorizations.length;
        cause(server);
        await eventually(() => server.authorizations.length >= calls + 2, 'a poll and a new subscription');
        pause.release();
        assert.equal((await running).status, 'ok');
        assert.equal(said(), 'One.\n\nTwo.\n\nThree.');
        assert.deepEqual(
          ['a', 'b'].map((name) => readFileSync(join(cwd, name), 'utf8')),
          ['AA', 'BB'],
        );
      });
    }

    it(`takes an image, and an answer after it, too large for a stream on v${wire}`, async () => {
      const { cwd, run } = await setUp({ wire });
      rig.sandbox.write(cwd, { 'screen.png': Buffer.alloc(4 * 2 ** 20) });
      const task = { images: [join(cwd, 'screen.png')], onRequest: answering('Red') };
      const result = await run([ask('Colour?'), say('Seen.')], task);
      assert.deepEqual([result.failure, result.text], [undefined, 'Seen.']);
    });

    it(`tells a conversation or a task that a v${wire} server has forgotten`, async () => {
      const { server, adapter, cwd, events, run } = await setUp({ wire, streaming: false });
      const pause = hold();
      const running = run([pause]);
      await pause.reached;
      server.refusal = { status: 200, error: { code: -32001, message: 'Task not found' } };
      assert.match((await running).failure.message, /Task not found/);
      assert.ok(!events.some(({ text }) => /Trying again/.test(text)));
      server.refusal = { status: 200, error: { code: -32602, message: 'Unknown contextId' } };
      assert.equal((await adapter.resume('old', 'More', { cwd })).failure.kind, 'lost-conversation');
    });

    it(`tries the token on v${wire}, and says how to set it`, async () => {
      const { adapter, run } = await setUp({ wire, token });
      assert.deepEqual(await adapter.authStatus(account), {
        loggedIn: true,
        mode: 'api-key',
        detail: 'Scripted agent',
      });
      assert.equal((await run([], { account })).status, 'ok');
      const { loggedIn, detail } = await adapter.authStatus();
      assert.equal(loggedIn, false);
      assert.match(detail, /A2A_TOKEN/);
      assert.equal((await run([])).failure.kind, 'auth');
    });
  }

  for (const refusal of [
    { status: 503 },
    { status: 500 },
    { status: 429, headers: { 'retry-after': '1' } },
    { status: 200, error: { code: -32603, message: 'Internal error' } },
  ]) {
    it(`waits out a server that answers ${JSON.stringify(refusal)} for a while`, async () => {
      const { server, events, run } = await setUp({ streaming: false });
      const pause = hold();
      const running = run([pause, say('Back.')]);
      await pause.reached;
      server.refusal = refusal;
      await eventually(() => events.some(({ type }) => type === 'note'));
      server.refusal = undefined;
      pause.release();
      assert.equal((await running).text, 'Back.');
    });
  }

  it('speaks the REST binding', async () => {
    for (const streaming of [true, false]) {
      const { cwd, run } = await setUp({ rest: true, streaming });
      const result = await run([ask('Colour?'), write('a', 'AA'), say('Wrote it.')], {
        onRequest: answering('Red'),
      });
      assert.deepEqual([result.text, readFileSync(join(cwd, 'a'), 'utf8')], ['Wrote it.', 'AA']);
    }
  });

  it('finds the card under the path of agentUrl, or else above it', async () => {
    for (const base of ['/agents/coder', '']) {
      const { server } = await setUp({ base });
      const { detail } = await createA2AAdapter({ agentUrl: `${server.url}/agents/coder` }).authStatus();
      assert.equal(detail, 'Scripted agent');
    }
  });

  it('puts a need for rights to the user, whether or not the agent then waits to be told', async () => {
    for (const goesOn of [false, true]) {
      const { run, said } = await setUp();
      const steps = [call('Authorize', { text: 'Sign in first.', goesOn }), say('Thanks.')];
      const onRequest = async ({ questions: [{ text, options }] }) => {
        assert.match(text, /authorization\. Sign in first\./);
        if (goesOn) await eventually(() => rig.model.requests.length === 4);
        return { decision: 'answer', answers: [options[0].label] };
      };
      assert.equal((await run(steps, { onRequest })).status, 'ok');
      assert.equal(said(), 'Sign in first.\n\nThanks.');
    }
    const { run } = await setUp();
    assert.equal((await run([call('Authorize', { text: 'Sign in first.' })])).failure.kind, 'auth');
  });

  it('gives up on an agent that keeps asking when no one answers', async () => {
    const { server, run } = await setUp();
    const result = await run([ask('Colour?'), ask('Really, which colour?')]);
    assert.deepEqual([result.status, result.text], ['incomplete', 'Really, which colour?']);
    await eventually(() => server.cancelled.length === 1);
  });

  it('writes no file outside the worktree, in .git or through a link, even at full', async () => {
    const { cwd, run } = await setUp();
    const outside = join(rig.sandbox.root, 'outside');
    rig.sandbox.write(outside, {});
    symlinkSync(outside, join(cwd, 'link'));
    symlinkSync(join(outside, 'new'), join(cwd, 'dangling'));
    const names = ['../outside/a', join(outside, 'b'), 'link/c', 'dangling', '.git/d', 'sub/.GIT/e'];
    const steps = [...names, 'fine'].map((name) => write(name, 'Text'));
    const { failure } = await run(steps, { permissions: { level: 'full', allow: [] } });
    for (const name of names)
      assert.ok(failure.message.includes(`"${name}" was not written`), failure.message);
    assert.deepEqual(readdirSync(outside), []);
    assert.deepEqual(readdirSync(cwd).sort(), ['.git', 'README.md', 'dangling', 'fine', 'link']);
    assert.ok(!existsSync(join(cwd, '.git/d')));
  });

  it('writes nothing at read-only, and says so', async () => {
    const { cwd, events, run } = await setUp();
    const result = await run([write('a.txt', 'Text')], { permissions: { level: 'read-only', allow: [] } });
    assert.equal(result.status, 'ok');
    assert.ok(!existsSync(join(cwd, 'a.txt')));
    assert.match(events.find(({ type }) => type === 'note').text, /read-only.*a\.txt/);
  });

  it('follows neither a card nor a redirect to another origin', async () => {
    const other = (await setUp()).server;
    const pointing = await setUp({ endpoint: `${other.url}/rpc` });
    assert.match((await pointing.run([], { account })).failure.message, /card points to/);
    assert.equal((await pointing.adapter.authStatus(account)).loggedIn, false);
    const redirecting = await setUp();
    redirecting.server.refusal = { status: 307, headers: { location: `${other.url}/rpc` } };
    assert.match((await redirecting.run([], { account })).failure.message, /redirects/);
    assert.deepEqual(other.authorizations, []);
  });

  it('tells failures apart', async () => {
    const { server, run } = await setUp();
    assert.match(
      (await run([fail('overloaded')])).failure.message,
      /Scripted agent failed.*The model refused/,
    );
    server.refusal = { status: 429, headers: { 'retry-after': 'Wed, 01 Jan 2070 00:00:00 GMT' } };
    const { kind, resetAt } = (await run([])).failure;
    assert.deepEqual([kind, resetAt], ['limit', '2070-01-01T00:00:00.000Z']);
    server.refusal = { status: 503 };
    assert.equal((await run([])).failure.kind, 'overloaded');
    await servers.pop().stop();
    assert.equal((await run([])).failure.kind, 'unavailable');
  });

  it('rejects options that make no sense', () => {
    assert.throws(() => createAdapter({}), /needs the option agentUrl/);
    assert.throws(() => createAdapter({ agentUrl: 'file:///agent' }), /http or https/);
    assert.throws(() => createAdapter({ agentUrl: 'https://me:secret@agent.test' }), /no login/);
    assert.throws(() => createAdapter({ agentURL: 'https://agent.test' }), /no option "agentURL"/);
  });

  it("runs a mission, and commits the agent's file", async () => {
    const { server } = await setUp({ token });
    rig.sandbox.env.AGENT_LOGIN = token;
    rig.model.script('the job', [write('answer.txt', 'Text'), say(`Used ${token}.`)]);
    const fleet = await rig.fleet({
      ships: [
        {
          id: 'remote',
          adapter: 'a2a',
          options: { agentUrl: server.url },
          env: { A2A_TOKEN: '${AGENT_LOGIN}' },
        },
      ],
      missions: [{ id: 'M1', branch: 'job', brief: 'Do the job' }],
    });
    await fleet.ok('run');
    assert.equal(await fleet.git('show', 'job:answer.txt'), 'Text');
    assert.match(await fleet.ok('logs', 'M1'), /Used •••/);
  });
});
