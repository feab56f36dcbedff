import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { formatProblem, readConfigTexts } from '../../../src/core/config/files.ts';
import { parseConfig } from '../../../src/core/config/parse.ts';

export const catalog = [
  {
    name: 'claude-code',
    title: 'Claude Code',
    aliases: ['claude'],
    cli: { command: 'claude', install: 'get claude' },
  },
  { name: 'codex', title: 'Codex', aliases: [], cli: { command: 'codex', install: 'get codex' } },
] as const;

export function configOf(shared?: string, local?: string) {
  const { config, problems } = parseConfig({ shared, local }, catalog);
  assert.ok(config, problems.map(formatProblem).join('\n'));
  return config;
}

export function configIn(folder: string) {
  const { shared, local } = readConfigTexts(folder);
  return configOf(shared, local);
}

/** Gives each test of a suite its own folder, FLEET_HOME and git settings. */
export function useScratch() {
  const original = { ...process.env };
  const scratch = {
    root: '',
    write(files: Record<string, string | Buffer>) {
      for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(join(scratch.root, name)), { recursive: true });
        writeFileSync(join(scratch.root, name), content);
      }
    },
    git: (...args: string[]) => execFileSync('git', args, { cwd: scratch.root, encoding: 'utf8' }),
  };
  beforeEach(() => {
    const home = mkdtempSync(join(tmpdir(), 'fleet-config-'));
    Object.assign(process.env, { HOME: home, XDG_CONFIG_HOME: home, FLEET_HOME: join(home, 'fleet') });
    mkdirSync((scratch.root = join(home, 'my repo')));
    scratch.git('init', '--quiet', '--initial-branch=main');
  });
  afterEach(() => {
    rmSync(dirname(scratch.root), { recursive: true });
    for (const name of ['HOME', 'XDG_CONFIG_HOME', 'FLEET_HOME']) delete process.env[name];
    Object.assign(process.env, original);
  });
  return scratch;
}
