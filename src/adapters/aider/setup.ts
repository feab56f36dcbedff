import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { environmentFor } from '../../core/adapter/cli.ts';
import { AgentError } from '../../core/adapter/failure.ts';
import { foldersUpToRoot, readIfThere } from '../../core/adapter/paths.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import { platform } from '../../core/process/platform.ts';
import { cli } from './cli.ts';

const caches = ['.aider.tags.cache.v3', '.aider.tags.cache.v4'];

/**
 * Aider lets `.env` files override its environment, and `envFile` override those. So that file puts
 * back the variables that must hold, by reference, which keeps keys off the disk.
 */
export async function prepareEnvironment(
  { account, cwd }: Turn,
  envFile: string,
): Promise<NodeJS.ProcessEnv> {
  const { env } = environmentFor(cli, account);
  const fixed = Object.entries({ ...account?.env, AIDER_YES_ALWAYS: 'false' });
  writeFileSync(envFile, fixed.map(([name], index) => `${name}=\${FLEET_FIXED_${index}}\n`).join(''));
  return {
    ...env,
    ...Object.fromEntries(fixed.map(([, value], index) => [`FLEET_FIXED_${index}`, value])),
    ...(await missingGitIdentity(cwd, env)),
    PYTHONUNBUFFERED: '1',
    PYTHONUTF8: '1',
    // Aider wraps its notices at this width.
    COLUMNS: '1000000',
  };
}

/** No flag turns this setting off, and with it Aider asks nothing. */
export function rejectYesAlways({ cwd, permissions }: Turn): void {
  const file = [homedir(), ...foldersUpToRoot(cwd)]
    .map((folder) => join(folder, '.aider.conf.yml'))
    .find((path) => /^[^#\n]*\byes-always["']?\s*:(?!\s*["']?(false|no|off|0)\b)/im.test(readIfThere(path)));
  if (!file || permissions.level !== 'edit') return;
  throw new AgentError(
    'unavailable',
    `${file} sets yes-always, which lets ${cli.title} write outside the worktree. Remove it, or use "permissions: full".`,
  );
}

/** No flag moves Aider's cache out of the repository. Hides it from git, and gives what removes it. */
export function hideCaches(root: string): () => void {
  const folders = caches.map((name) => join(root, name)).filter((folder) => !existsSync(folder));
  for (const folder of folders) {
    mkdirSync(folder);
    writeFileSync(join(folder, '.gitignore'), '*\n');
  }
  return () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true }));
}

/** Where git knows no user, Aider would write a made-up one into the repository's config. */
async function missingGitIdentity(cwd: string, env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const variables: NodeJS.ProcessEnv = {};
  let count = Number(env.GIT_CONFIG_COUNT ?? 0);
  for (const [key, value] of Object.entries({ 'user.name': 'Fleet', 'user.email': 'fleet@localhost' })) {
    const known = await promisify(execFile)(platform.locate('git'), ['config', '--get', key], {
      cwd,
      env,
    }).catch(() => undefined);
    if (known?.stdout.trim()) continue;
    variables[`GIT_CONFIG_KEY_${count}`] = key;
    variables[`GIT_CONFIG_VALUE_${count}`] = value;
    variables.GIT_CONFIG_COUNT = String(++count);
  }
  return variables;
}
