// Uses nothing of the rig's sandbox, which needs a POSIX system.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { platform } from '../../src/core/process/platform.ts';
import { eventually } from '../rig/eventually.ts';
import { hostileBrief, installLauncher, isAlive } from '../rig/stand-ins/launcher.ts';

const FLEET = join(import.meta.dirname, '../../dist/fleet.js');

describe('a mission on any system', () => {
  let root, cwd, env;
  const git = (...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8' });
  const fleet = (...args) =>
    execa(process.execPath, [FLEET, ...args], { cwd, env, extendEnv: false, stdin: 'ignore' });
  const mission = async () => JSON.parse((await fleet('status', '--json')).stdout).missions[0];

  beforeEach(() => {
    root = realpathSync.native(mkdtempSync(join(tmpdir(), 'fleet test ')));
    cwd = join(root, 'repo');
    mkdirSync(join(cwd, '.fleet'), { recursive: true });
    const { SystemRoot, ComSpec, PATHEXT } = process.env;
    const PATH = [installLauncher(root), dirname(which.sync('git')), '/usr/bin', '/bin'].join(delimiter);
    env = {
      SystemRoot,
      ComSpec,
      PATHEXT,
      PATH,
      HOME: root,
      USERPROFILE: root,
      TEMP: root,
      GIT_CONFIG_NOSYSTEM: '1',
    };
    writeFileSync(join(root, '.gitconfig'), '[user]\nname = Test User\nemail = user@example.test\n');
  });
  afterEach(async () => {
    const isOurs = ({ readLaunch }) => readLaunch().includes(root);
    await eventually(async () => !(await platform.listProcesses()).some(isOurs));
    await rm(root, { recursive: true, maxRetries: 10 });
  });

  function commitConfig(brief) {
    const config = {
      ships: [{ id: 'plain', adapter: 'acp', command: 'agent', permissions: 'full' }],
      worktree: { spares: 0 },
      verify: 'git status',
      missions: [{ id: 'M1', brief }],
    };
    writeFileSync(join(cwd, '.fleet/config.yml'), JSON.stringify(config));
    writeFileSync(join(cwd, '.gitignore'), 'node_modules\n');
    git('init', '--quiet');
    git('add', '--all');
    git('commit', '--quiet', '--message=Start');
  }

  it('gets its brief through a launcher, is merged, and is removed without entering a junction', async () => {
    const shared = join(root, 'shared');
    mkdirSync(shared);
    writeFileSync(join(shared, 'sentinel'), '');
    commitConfig(`Link to ${shared}\n${hostileBrief}`);
    await fleet('run');
    const { worktree } = await mission();
    assert.ok(existsSync(join(worktree, 'node_modules/sentinel')));

    await fleet('merge', 'M1');
    assert.ok(JSON.parse(git('show', 'HEAD:heard.json')).prompt.includes(hostileBrief));
    await eventually(() => !existsSync(worktree));
    assert.ok(existsSync(join(shared, 'sentinel')));
  });

  it('leaves no process when it is stopped', async () => {
    commitConfig('Hang');
    const running = fleet('run').catch(() => {});
    const pids = await eventually(async () =>
      JSON.parse(readFileSync(join((await mission()).worktree, 'pids.json'), 'utf8')),
    );
    await fleet('stop', 'M1');
    await running;
    assert.equal((await mission()).state, 'stopped');
    await eventually(() => !pids.some(isAlive));
  });
});
