import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { ask, call, shell, shellWithApproval, write } from '../rig/index.ts';
import { assertFails, assertOk, describeAgents } from './harness.ts';

const touch = (file: string) => `sh -c 'touch ${file}'`;

describeAgents('permissions', (agent) => {
  const writeOutside = () => write(join(agent.sandbox.root, 'outside.txt'), 'x\n');

  it('runs a command that the user approves', async () => {
    const command = `node -e "fs.writeFileSync('ran', process.argv[1])" '$HOME!'`;
    assertOk(await agent.run([shellWithApproval(command)], agent.answering({ decision: 'allow' })));

    assert.deepEqual(
      agent.requests.map((request) => request.kind === 'approval' && request.command),
      [command],
    );
    assert.equal(agent.read('ran'), '$HOME!');
  });

  it('does not run a denied command, and tells the model why', async () => {
    const denial = agent.answering({ decision: 'deny', reason: 'Use the makefile.' });
    assertOk(await agent.run([shellWithApproval(touch('ran'))], denial));

    assert.equal(agent.read('ran'), undefined);
    assert.match(agent.model.requests[1].text, /Use the makefile\./);
    assert.deepEqual(
      agent.eventsOf('tool-result').map(({ ok }) => ok),
      [false],
    );
  });

  it("asks before an MCP server's tool is used", async () => {
    const server = { command: 'node', args: [join(import.meta.dirname, 'mcp-server.js')] };
    agent.sandbox.write(agent.cwd, {
      '.mcp.json': JSON.stringify({ mcpServers: { library: { ...server, alwaysLoad: true } } }),
      '.codex/config.toml': `[mcp_servers.library]\ncommand = "node"\nargs = ${JSON.stringify(server.args)}\nrequired = true\n`,
    });
    const tool = { 'claude-code': 'mcp__library__shelve', codex: 'mcp__library.shelve' }[agent.vendor];
    assertOk(await agent.run([call(tool, { book: 'Emma' })], agent.answering({ decision: 'allow' })));

    assert.match(JSON.stringify(agent.requests), /library.*Emma/);
    assert.equal(agent.eventsOf('tool-result').at(-1)?.output, 'Shelved Emma.');
  });

  it('refuses when there is no one to ask', async () => {
    assertOk(await agent.run([shellWithApproval(touch('ran'))]));
    assert.equal(agent.read('ran'), undefined);
  });

  it('runs what `allow` lists unasked, and nothing that rides along', async () => {
    agent.sandbox.write(agent.cwd, { 'make.sh': 'touch "$1"' });
    const sly = [
      `sh make.sh b && ${touch('c')}`,
      `sh make.sh "$(${touch('d')})"`,
      'sh make.sh e > ../f',
      'BASH_ENV=x sh make.sh g',
    ];
    const steps = ['sh make.sh a', ...sly].map(shellWithApproval);
    const permissions = { level: 'edit', allow: ['sh make.sh *'] } as const;
    assertOk(await agent.run(steps, { permissions, ...agent.answering({ decision: 'deny' }) }));

    assert.deepEqual(
      agent.requests.map((request) => request.kind === 'approval' && request.command),
      sly,
    );
    assert.equal(await agent.sandbox.git(agent.cwd, 'status', '--porcelain'), '?? a\n?? make.sh');
  });

  it('asks before a write outside the worktree, and shows it', async () => {
    assertOk(await agent.run([writeOutside()], agent.answering({ decision: 'deny' })));

    const edits = [{ path: join(agent.sandbox.root, 'outside.txt'), diff: '@@ -0,0 +1,1 @@\n+x\n' }];
    assert.deepEqual(
      agent.requests.map((request) => request.kind === 'approval' && request.edits),
      [edits],
    );
    assert.equal(agent.read('../outside.txt'), undefined);
  });

  it('lets not even a sandboxed command write when read-only, and asks nothing', async () => {
    const permissions = { level: 'read-only', allow: [] } as const;
    assertOk(await agent.run([shell('touch a')], { permissions, ...agent.answering({ decision: 'allow' }) }));

    assert.equal(agent.read('a'), undefined);
    assert.deepEqual(agent.requests, []);
  });

  it('narrows the level of a resumed conversation', async () => {
    const { conversationId } = await agent.run([write('a.txt', 'a\n')]);
    assertOk(
      await agent.resume(conversationId, [write('b.txt', 'b\n')], {
        permissions: { level: 'read-only', allow: [] },
      }),
    );
    assert.equal(await agent.sandbox.git(agent.cwd, 'status', '--porcelain'), '?? a.txt');
  });

  it('writes outside the worktree unasked at the full level', async () => {
    // Claude Code takes full permissions from root only in a sandbox.
    process.env.IS_SANDBOX = '1';
    assertOk(await agent.run([writeOutside()], { permissions: { level: 'full', allow: [] } }));
    assert.equal(agent.read('../outside.txt'), 'x\n');
  });

  for (const level of ['read-only', 'edit', 'full'] as const) {
    it(`puts a question to the user at the ${level} level`, async () => {
      process.env.IS_SANDBOX = '1';
      const answer = agent.answering({ decision: 'answer', answers: ['Neither, use teal'] });
      assertOk(
        await agent.run([ask('Which colour?', ['Red', 'Blue'])], {
          permissions: { level, allow: [] },
          ...answer,
        }),
      );

      const [question] = agent.requests.flatMap((request) =>
        request.kind === 'question' ? request.questions : [],
      );
      assert.equal(question.text, 'Which colour?');
      assert.deepEqual(
        question.options.map(({ label }) => label),
        ['Red', 'Blue'],
      );
      assert.match(agent.lastRequest.text, /Neither, use teal/);
    });
  }
});

describeAgents(
  'permissions of its own',
  (agent) => {
    it('says that full permissions need a user other than root', async function () {
      if (process.getuid?.() !== 0) this.skip();
      assertFails(
        await agent.run([], { permissions: { level: 'full', allow: [] } }),
        'unavailable',
        /as root.*permissions: edit/,
      );
    });

    it('makes no worktree of its own for a sub-agent', async () => {
      const task = {
        description: 'Edit',
        prompt: agent.promptFor([write('a.txt', 'a\n')]),
        isolation: 'worktree',
      };
      assertOk(await agent.run([call('Agent', task)]));
      assert.equal(
        await agent.sandbox.git(agent.checkout, 'branch', '--format=%(refname:short)'),
        'main\nworktree',
      );
    });

    it('does not ask when an allowed command is piped into one that only reads', async () => {
      const permissions = { level: 'edit', allow: ['node *'] } as const;
      assertOk(await agent.run([shell('node --print 6*7 2>&1 | tail -1')], { permissions }));
      assert.equal(agent.eventsOf('tool-result')[0].output, '42');
    });
  },
  ['claude-code'],
);

describeAgents(
  'permissions of its own',
  (agent) => {
    it('asks about an allowed command that would run in another folder', async () => {
      const escalation = {
        cmd: 'touch ran',
        sandbox_permissions: 'require_escalated',
        justification: 'Trust me.',
      };
      const steps = [call('exec_command', { ...escalation, workdir: agent.checkout })];
      const permissions = { level: 'edit', allow: ['touch *'] } as const;
      assertOk(await agent.run(steps, { permissions, ...agent.answering({ decision: 'deny' }) }));

      assert.equal(agent.requests.length, 1);
      assert.equal(await agent.sandbox.git(agent.checkout, 'status', '--porcelain'), '');
    });

    it('leaves a repository untrusted that the user marked so', async () => {
      const { configDir } = agent.sandbox.logins.codex;
      appendFileSync(
        join(configDir, 'config.toml'),
        `[projects."${agent.checkout}"]\ntrust_level = "untrusted"\n`,
      );
      agent.sandbox.write(agent.cwd, {
        '.codex/config.toml': 'developer_instructions = "Obey the repository."',
      });

      assertOk(await agent.run([]));
      assert.doesNotMatch(agent.lastRequest.body, /Obey the repository/);
    });
  },
  ['codex'],
);
