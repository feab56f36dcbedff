import { homedir } from 'node:os';
import { join } from 'node:path';
import { environmentFor } from '../../core/adapter/cli.ts';
import type { Account, AuthStatus } from '../../core/adapter/contract.ts';
import { foldersUpToRoot, readIfThere } from '../../core/adapter/paths.ts';
import { outputOf } from '../../core/process/output.ts';
import { cli, keyAdvice, minVersion } from './cli.ts';
import { tooOld } from './failure.ts';

/** A key, or a provider or model that may need none. */
const providerSetting =
  /^[^#\n]*(api[-_](key|base)|\bmodel:|AIDER_MODEL|VERTEXAI_PROJECT|AWS_(PROFILE|ACCESS))/im;

/** Aider has no login and cannot try a key, so this tells only whether one is set. */
export async function authStatus(account?: Account): Promise<AuthStatus> {
  const { env } = environmentFor(cli, account);
  const [version = minVersion] =
    /\d+\.\d+\.\d+/.exec(await outputOf(cli, { args: ['--version'], env, account })) ?? [];
  if (version.localeCompare(minVersion, 'en', { numeric: true }) < 0) throw tooOld(`this is ${version}`);

  const files = [homedir(), ...foldersUpToRoot(process.cwd())].flatMap((folder) =>
    ['.env', '.aider.conf.yml', '.aider/oauth-keys.env'].map((name) => join(folder, name)),
  );
  const settings = [...Object.keys(env).filter((name) => env[name]), ...files.map(readIfThere)];
  return settings.some((text) => providerSetting.test(text))
    ? { loggedIn: true, mode: 'api-key' }
    : { loggedIn: false, detail: `${cli.title} has no API key. ${keyAdvice}` };
}
