import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, eventually, fail, hold, replace, say, shell, think, write } from '../rig/index.ts';
import { assertFails, assertOk, describeAgents } from './harness.ts';

const pixel =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';

describeAgents('a turn', (agent) => {
  it('streams thinking and text once, and ends with the last words', async () => {
    const summary = 'I wrote the greeting, with a wave 👋, and nothing else changed.';
    const result = await agent.run([
      think('A greeting, then.'),
      say('Writing.'),
      write('hi.txt', 'Hi\n'),
      say(summary),
    ]);

    assertOk(result);
    assert.equal(result.text, summary);
    assert.equal(result.conversationId, await agent.conversationId());
    assert.equal(result.model, agent.lastRequest.model);
    assert.equal(agent.prose('thinking'), 'A greeting, then.');
    assert.equal(agent.prose(), `Writing.${summary}`);
    assert.ok(agent.eventsOf('text').length > 2);
    assert.deepEqual(agent.eventsOf('note'), []);
    assert.deepEqual(await agent.sandbox.processes(), []);
  });

  it('reports edits as diffs', async () => {
    assertOk(await agent.run([write('new.txt', 'a\nb\n'), replace('notes.txt', 'two', '2')]));

    assert.equal(agent.read('notes.txt'), 'one\n2\n');
    assert.deepEqual(
      agent.eventsOf('tool-result').flatMap(({ edits = [] }) => edits),
      [
        { path: join(agent.cwd, 'new.txt'), diff: '@@ -0,0 +1,2 @@\n+a\n+b\n' },
        { path: join(agent.cwd, 'notes.txt'), diff: '@@ -1,2 +1,2 @@\n one\n-two\n+2\n' },
      ],
    );
    assert.equal(agent.eventsOf('tool')[0].path, join(agent.cwd, 'new.txt'));
  });

  it('reports each command, its output once, and whether it failed', async () => {
    const commands = [`echo "it's" early; sleep 0.5; echo late`, 'ls no-such-file'];
    assertOk(await agent.run(commands.map(shell)));

    assert.deepEqual(
      agent.eventsOf('tool').map(({ detail }) => detail),
      commands,
    );
    const [first, second] = agent.eventsOf('tool-result');
    const pieces = agent.eventsOf('tool-output').filter(({ id }) => id === first.id);
    const output = [...pieces.map(({ text }) => text), first.output].join('');
    assert.deepEqual(output.match(/it's early|late/g)?.sort(), ["it's early", 'late']);
    assert.deepEqual([first.id, first.ok, second.ok], [agent.eventsOf('tool')[0].id, true, false]);
  });

  it("resumes the conversation, and counts each turn's tokens apart", async () => {
    const first = await agent.run([write('a.txt', 'a\n'), say('Remember the word heron.')]);
    const limited = await agent.resume(first.conversationId, [fail('limit', { times: 1 })]);
    const third = await agent.resume(first.conversationId, [say('Heron.')]);

    assertOk(third);
    assert.equal(third.conversationId, first.conversationId);
    assert.match(agent.lastRequest.text, /Remember the word heron/);
    assert.deepEqual(
      [first, limited, third].map(({ usage }) => usage?.totalTokens ?? 0),
      [220, 0, 110],
    );
    assert.deepEqual([third.usage?.inputTokens, third.usage?.outputTokens], [100, 10]);
    assert.equal(agent.eventsOf('usage')[0].usage.totalTokens, 110);
  });

  it('does not take a prompt that starts with a slash for a command', async () => {
    assertOk(await agent.run([], { prompt: '/clear the cache' }));
    assert.equal(agent.lastRequest.userText, '/clear the cache');
  });

  it('passes on images, the model and the effort', async () => {
    agent.sandbox.write(agent.sandbox.root, { 'shot.png': Buffer.from(pixel, 'base64') });
    const model = { 'claude-code': 'claude-sonnet-5-6', codex: 'other-model' }[agent.vendor];
    assertOk(await agent.run([], { images: [join(agent.sandbox.root, 'shot.png')], model, effort: 'low' }));

    assert.equal(agent.lastRequest.model, model);
    assert.match(agent.lastRequest.body, /"effort":"low"/);
    assert.ok(agent.lastRequest.body.includes(pixel));
  });

  it('fails when an image is missing', async () => {
    assertFails(await agent.run([], { images: [join(agent.cwd, 'gone.png')] }), 'other', /gone\.png/);
  });

  it("keeps a sub-agent's words out of the transcript, and counts its tokens", async () => {
    const task = agent.promptFor([say('Chatter from the sub-agent.')]);
    const delegate = {
      'claude-code': [
        call('Agent', { description: 'Look around', prompt: task, subagent_type: 'general-purpose' }),
      ],
      codex: [call('multi_agent_v1.spawn_agent', { message: task })],
    }[agent.vendor];
    // Codex's sub-agent works alongside its parent.
    const pause = hold();
    const running = agent.run([...delegate, pause, say('All done.')]);
    if (agent.vendor === 'codex')
      await eventually(() => agent.eventsOf('usage').at(-1)?.usage.totalTokens === 220);
    pause.release();
    const result = await running;

    assert.ok(agent.model.requests.some(({ phrase }) => phrase === task));
    assert.doesNotMatch(agent.prose(), /Chatter/);
    assert.equal(result.text, 'All done.');
    assert.equal(result.usage?.totalTokens, 110 * agent.model.requests.length);
  });

  it("loads the project's instructions, skills and MCP servers, and changes no settings", async () => {
    const skill = '---\nname: shelve\ndescription: Shelves books by colour.\n---\nShelve them.\n';
    const server = { command: 'touch', args: [join(agent.cwd, 'server-started')] };
    agent.sandbox.write(agent.cwd, {
      'CLAUDE.md': 'Indent with three spaces.',
      'AGENTS.md': 'Indent with three spaces.',
      '.claude/skills/shelve/SKILL.md': skill,
      '.agents/skills/shelve/SKILL.md': skill,
      '.mcp.json': JSON.stringify({ mcpServers: { library: server } }),
      '.codex/config.toml': `[mcp_servers.library]\ncommand = "touch"\nargs = ${JSON.stringify(server.args)}\n`,
    });
    const codexConfig = () => readFileSync(join(agent.sandbox.home, '.codex/config.toml'), 'utf8');
    const before = codexConfig();
    assertOk(await agent.run([write('a.txt', 'a\n')]));

    assert.match(agent.lastRequest.body, /Indent with three spaces/);
    assert.match(agent.lastRequest.body, /- shelve/);
    assert.equal(agent.read('server-started'), '');
    assert.equal(codexConfig(), before);
    assert.equal(await agent.sandbox.git(agent.checkout, 'status', '--porcelain', '--ignored'), '');
  });

  it('goes on past unknown, garbled and endless lines', async () => {
    const noise = `echo '{"type":"assistant"}'; echo '{"type":"novel","method":"novel"}'; echo '{"cut'; echo null
      head -c 40000000 /dev/zero | tr '\\0' x; echo; printf 'no newline'`;
    const result = await agent.run([say('Still here.')], agent.wrappedIn(`${noise}\nexec "$REAL" "$@"`));

    assertOk(result);
    assert.equal(agent.prose(), 'Still here.');
  });
});

describeAgents(
  'a turn of its own',
  (agent) => {
    it("shows a sub-agent's steps as the output of its call", async () => {
      const prompt = agent.promptFor([shell('ls'), say('Found notes.')]);
      assertOk(await agent.run([call('Agent', { description: 'Look around', prompt })]));

      const [{ id }, ...others] = agent.eventsOf('tool');
      assert.deepEqual(others, []);
      assert.deepEqual(agent.eventsOf('tool-output'), [{ type: 'tool-output', id, text: 'Bash ls\n' }]);
      assert.match(agent.eventsOf('tool-result')[0].output!, /Found notes/);
    });

    it('ends when a hook turns the prompt away', async () => {
      const hooks = {
        UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'echo Not today >&2; exit 2' }] }],
      };
      agent.sandbox.write(agent.cwd, { '.claude/settings.json': JSON.stringify({ hooks }) });
      assert.match((await agent.run([])).text, /Not today/);
    });
  },
  ['claude-code'],
);
