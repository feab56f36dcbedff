import assert from 'node:assert/strict';
import { copyFileSync, readFileSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createAdapter } from '../../../src/adapters/acp/agents/generic.ts';
import { connect, listen, newSocketPath } from '../../../src/core/ipc/socket.ts';
import { parseWindowsProcesses, platform } from '../../../src/core/process/platform.ts';
import { runShell } from '../../../src/core/process/shell.ts';
import { eventually } from '../../rig/eventually.ts';
import { hostileBrief, installLauncher, isAlive } from '../../rig/stand-ins/launcher.ts';
import { useScratch } from './scratch.ts';

describe('on this system', () => {
  const newFolder = useScratch();

  function launch(task, args = []) {
    const cwd = newFolder();
    const account = { vendor: 'acp', command: 'agent', env: { PATH: installLauncher(newFolder()) } };
    const permissions = { level: 'full', allow: [] };
    return {
      result: createAdapter({ args }).run({ ...task, cwd, account, permissions }),
      read: (name) => JSON.parse(readFileSync(join(cwd, name), 'utf8')),
    };
  }

  it('a launcher in a folder with a space passes on its arguments and a long brief as they are', async () => {
    const args = ['acp', '--folder=two words'];
    const { result, read } = launch({ prompt: hostileBrief }, args);
    assert.equal((await result).failure, undefined);
    assert.deepEqual(read('heard.json'), { args, prompt: hostileBrief });
  });

  it('a stop ends the agent behind a launcher', async () => {
    const stop = new AbortController();
    const { result, read } = launch({ prompt: 'Hang', signal: stop.signal });
    const [agent, child] = await eventually(() => read('pids.json'));
    process.kill(child);
    stop.abort();
    assert.equal((await result).status, 'stopped');
    await eventually(() => !isAlive(agent));
  });

  it('a shell command gives its output and exit code', async () => {
    const { ok, ending, tail } = await runShell('echo one&& exit 3', { cwd: newFolder(), env: {} });
    assert.deepEqual([ok, ending, tail.trim()], [false, 'exit code 3', 'one']);
  });

  it('a program in the working folder does not pass for one on PATH', () => {
    const cwd = newFolder();
    copyFileSync(process.execPath, join(cwd, platform.isPosix ? 'hostname' : 'hostname.exe'));
    const { stdout } = spawnSync(platform.locate('hostname'), ['--version'], { cwd, encoding: 'utf8' });
    assert.notEqual(stdout.trim(), process.version);
  });

  it('a socket carries text, and has nobody on it once it is closed', async () => {
    const path = newSocketPath(newFolder());
    const server = await listen(path, (socket) => socket.end('Größe'));
    assert.equal(await text(await connect(path)), 'Größe');
    await new Promise((closed) => server.close(closed));
    assert.equal(await connect(path), undefined);
  });

  it('the list of processes has this one, with its parent and a start that stays', async () => {
    const find = async () => (await platform.listProcesses()).find(({ pid }) => pid === process.pid);
    const [first, second] = [await find(), await find()];
    assert.deepEqual([first.parent, first.start], [process.ppid, second.start]);
    assert.match(first.readLaunch(), /mocha/);
  });
});

describe("Windows' list of processes", () => {
  it('gives an orphan no parent when a later process has the pid of its own', () => {
    const table =
      '10 4 134000000000000005 runner\r\n11 10 134000000000000006 \r\n12 10 134000000000000004 stranger\r\n';
    assert.deepEqual(
      parseWindowsProcesses(table).map(({ parent }) => parent),
      [4, 10, 0],
    );
  });
});
