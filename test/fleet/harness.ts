import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { createSandbox, eventually, startModel, type Sandbox, type ScriptedModel } from '../rig/index.ts';

export const FLEET = join(import.meta.dirname, '../../dist/fleet.js');

export const SHIPS = [
  { id: 'claude', adapter: 'claude-code' },
  { id: 'codex', adapter: 'codex' },
];

/** Gives each test of the suite a model and a machine of its own. */
export function useRig(options?: Parameters<typeof createSandbox>[1]) {
  const rig = {
    model: undefined as unknown as ScriptedModel,
    sandbox: undefined as unknown as Sandbox,
    /** A repository with this config committed. It has Claude Code for a ship, and no spares, unless it says otherwise. */
    async fleet(config, files = {}, folder = '.') {
      const repo = await rig.sandbox.createRepo({
        'README.md': '# Sample\n',
        [join(folder, '.fleet/config.yml')]: configText(config),
        ...files,
      });
      return new TestFleet(rig.sandbox, join(repo, folder));
    },
  };
  beforeEach(async () => {
    rig.model = await startModel();
    rig.sandbox = await createSandbox(rig.model, options);
  });
  afterEach(async () => {
    await rig.sandbox.dispose();
    await rig.model.stop();
  });
  return rig;
}

function configText(config) {
  return stringify({ ships: [SHIPS[0]], ...config, worktree: { spares: 0, ...config.worktree } });
}

/** The built `fleet` command, in one repository. */
export class TestFleet {
  constructor(
    readonly sandbox: Sandbox,
    readonly folder: string,
    readonly command = [process.execPath, FLEET],
  ) {}

  /** Await it for the result, or keep it to act while it runs. */
  start(...args: string[]) {
    const [file, ...first] = this.command;
    const options = { cwd: this.folder, env: this.sandbox.env, extendEnv: false, reject: false, all: true } as const;
    return execa(file, [...first, ...args], { ...options, stdin: 'ignore' });
  }

  /** Runs a command that must succeed, and returns what it printed. */
  async ok(...args: string[]) {
    return expectExit(0, this.start(...args));
  }

  /** Runs a command that must exit with `code`, and returns all that it printed. */
  async fails(code: number, ...args: string[]) {
    return expectExit(code, this.start(...args));
  }

  async status() {
    return JSON.parse((await this.start('status', '--json')).stdout);
  }

  async mission(id: string) {
    return (await this.status()).missions.find((mission) => mission.id === id);
  }

  /** Waits until the mission has these fields. */
  until(id: string, fields) {
    return eventually(
      async () => {
        const mission = await this.mission(id);
        for (const [name, value] of Object.entries(fields)) assert.deepEqual(mission[name], value, JSON.stringify(mission));
        return mission;
      },
      `${id} to have ${JSON.stringify(fields)}`,
    );
  }

  async events(id: string) {
    return JSON.parse((await this.start('logs', id, '--json')).stdout);
  }

  git(...args: string[]) {
    return this.sandbox.git(this.folder, ...args);
  }

  async files(revision: string) {
    return (await this.git('ls-tree', '-r', '--name-only', '--full-tree', revision)).split('\n');
  }

  write(files: Record<string, string>) {
    this.sandbox.write(this.folder, files);
  }

  read(path: string) {
    return readFileSync(join(this.folder, path), 'utf8');
  }

  configure(config) {
    this.write({ '.fleet/config.yml': configText(config) });
  }

  async commit(files: Record<string, string>) {
    this.write(files);
    await this.git('add', '--', ...Object.keys(files));
    await this.git('commit', '--quiet', '--message', `Change ${Object.keys(files).join(', ')}`, '--', ...Object.keys(files));
  }

  /** Kills the one process of the sandbox whose command line matches. */
  async kill(pattern: RegExp) {
    const matching = (await this.sandbox.processes()).filter(({ command }) => pattern.test(command));
    assert.equal(matching.length, 1, JSON.stringify(matching));
    process.kill(matching[0].pid, 'SIGKILL');
  }
}

export async function expectExit(code: number, running: ReturnType<TestFleet['start']>) {
  const { exitCode, all } = await running;
  assert.equal(exitCode, code, all);
  return all;
}
