import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Sandbox } from '../rig/index.ts';

export const PROJECT = join(import.meta.dirname, 'project');
export const NPM_CACHE = join(import.meta.dirname, '../../.cache/npm');

export const NPM_SETUP = {
  setup: 'npm ci --offline --no-audit --no-fund',
  setup_inputs: ['package.json', 'package-lock.json'],
};

/** 50,000 files of 3 KB in 5,000 folders, whose setup installs a few hundred real packages from npm's cache. */
export async function largeRepository(sandbox: Sandbox): Promise<string> {
  sandbox.env.npm_config_cache = NPM_CACHE;
  sandbox.env.npm_config_registry = (await execa`npm config get registry`).stdout;
  const files = { '.gitignore': 'node_modules\n.fleet\n' };
  for (const name of NPM_SETUP.setup_inputs) files[name] = readFileSync(join(PROJECT, name));
  for (let index = 0; index < Number(process.env.FLEET_BENCH_FILES ?? 50_000); index++) {
    const folder = `src/area-${Math.floor(index / 1000)}/module-${Math.floor(index / 10)}`;
    files[`${folder}/file-${index}.js`] = randomBytes(1500).toString('hex').replace(/.{75}/g, '$&\n');
  }
  await sandbox.git(sandbox.root, 'config', '--global', 'gc.auto', '0');
  const repo = await sandbox.createRepo(files);
  await sandbox.git(repo, 'gc', '--quiet');
  return repo;
}

export function smallRepository(sandbox: Sandbox): Promise<string> {
  return sandbox.createRepo({ 'README.md': '# Sample\n', '.gitignore': '.fleet\n' });
}
