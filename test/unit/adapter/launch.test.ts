import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { availableModels } from '../../../src/adapters/codex/account.ts';
import { findProgram, withLogin } from '../../../src/core/adapter/cli.ts';
import { AgentError } from '../../../src/core/adapter/failure.ts';

const cli = {
  title: 'Agent',
  command: 'agent',
  install: 'its installer',
  credentialVariables: ['AGENT_KEY', 'AGENT_TOKEN'],
  subscriptionVariables: ['AGENT_TOKEN'],
};

describe('withLogin', () => {
  beforeEach(() => Object.assign(process.env, { AGENT_KEY: 'key', AGENT_TOKEN: 'token' }));
  afterEach(() => cli.credentialVariables.forEach((name) => delete process.env[name]));

  /** The credentials of each attempt, when all fail in this way. */
  async function attempts(kind, account = {}) {
    const seen: string[] = [];
    const failing = withLogin(cli, { vendor: 'agent', ...account }, (env) => {
      seen.push([env.AGENT_KEY, env.AGENT_TOKEN].join(' ').trim());
      throw new AgentError(kind, 'No.');
    });
    await assert.rejects(failing, /No\./);
    return seen;
  }

  it('falls back on inherited credentials only for want of a login', async () => {
    assert.deepEqual(await attempts('auth'), ['', 'key token']);
    assert.deepEqual(await attempts('limit'), ['']);
  });

  it("uses only the account's own credential, if it has one", async () => {
    assert.deepEqual(await attempts('auth', { env: { AGENT_KEY: 'own' } }), ['own']);
  });

  it("falls back on a subscription's token, and no key, where only a login will do", async () => {
    assert.deepEqual(await attempts('auth', { loginOnly: true }), ['', 'token']);
  });
});

describe("an agent's program", () => {
  let folder: string;
  before(function () {
    if (process.platform === 'win32') this.skip();
  });
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'fleet test '))));
  afterEach(() => rmSync(folder, { recursive: true }));

  function program(source: string): string {
    const path = join(folder, 'agent');
    writeFileSync(path, `#!${process.execPath}\n${source}`, { mode: 0o755 });
    return path;
  }

  it('is not looked for in a folder that depends on the working one', () => {
    const path = program('');
    assert.equal(findProgram(cli, { vendor: 'agent', env: { PATH: folder } }), path);
    assert.throws(
      () => findProgram(cli, { vendor: 'agent', env: { PATH: relative('.', folder) } }),
      /not on PATH/,
    );
  });

  it('gets no end of an endless input from the death of its parent', async () => {
    // Once orphaned, a read that cannot wait gives 0 at the end of input, and fails while there may be more.
    const command = program(`
      const { readSync } = require('node:fs');
      const parent = process.ppid;
      const socket = require('node:net').connect(${JSON.stringify(join(folder, 's'))});
      void process.stdin;
      process.kill(parent, 'SIGKILL');
      setInterval(() => {
        if (process.ppid === parent || socket.writableEnded) return;
        let outcome;
        try { outcome = readSync(0, Buffer.alloc(1)); } catch (error) { outcome = error.code; }
        socket.end(String(outcome), () => process.exit());
      }, 20);`);
    const server = createServer().listen(join(folder, 's'));
    const launch = { args: [], cwd: folder, env: {}, account: { command }, endlessInput: true };
    const parent = `
      const { AgentProcess } = await import(${JSON.stringify(new URL('../../../src/core/process/agent-process.ts', import.meta.url))});
      new AgentProcess({}, { ...${JSON.stringify(launch)}, signal: new AbortController().signal });`;
    spawn(process.execPath, ['--import=tsx', '--input-type=module', '--eval', parent], { stdio: 'inherit' });

    const [socket] = await once(server, 'connection');
    server.close();
    assert.equal(await text(socket), 'EAGAIN');
  });

  it("is asked for every page of Codex's models", async () => {
    const command = program(`
      require('node:readline').createInterface(process.stdin).on('line', (line) => {
        const { id, params } = JSON.parse(line);
        const page = params?.cursor ?? 'first';
        const result = { authMethod: 'chatgpt', data: [{ id: page }], nextCursor: { first: 'last' }[page] ?? null };
        if (id) console.log(JSON.stringify({ id, result }));
      });`);
    const models = await availableModels({ vendor: 'codex', command, configDir: folder });
    assert.deepEqual(
      models.map(({ id }) => id),
      ['first', 'last'],
    );
  });
});
