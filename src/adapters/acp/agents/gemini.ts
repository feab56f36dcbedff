import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { signInError } from '../../../core/adapter/cli.ts';
import type { Adapter } from '../../../core/adapter/contract.ts';
import { rejectUnknownOptions } from '../../../core/adapter/options.ts';
import { sumUsage } from '../../../core/adapter/usage.ts';
import { describeCli } from '../../describe-cli.ts';
import { acpAdapter } from '../adapter.ts';
import type { Descriptor } from '../descriptor.ts';

interface Settings {
  security?: { auth?: { selectedType?: string } };
}

const loginModes: Record<string, string> = { 'oauth-personal': 'subscription', 'gemini-api-key': 'api-key' };
const approvalModes = { 'read-only': 'plan', edit: 'auto_edit', full: 'yolo' };

const gemini: Descriptor = {
  vendor: 'gemini',
  cli: describeCli('gemini', {
    minVersion: '0.72.0',
    // GOOGLE_CLOUD_PROJECT stays: an enterprise login needs it.
    credentialVariables: [
      'GEMINI_API_KEY',
      'GOOGLE_API_KEY',
      'GOOGLE_CLOUD_ACCESS_TOKEN',
      'GOOGLE_GENAI_USE_VERTEXAI',
      'GOOGLE_GENAI_USE_GCA',
    ],
  }),
  levels: ['read-only', 'edit', 'full'],
  startupFiles: ['**/.gemini/**', '**/.env'],
  signInPrompt: /visit the following URL to authorize/,

  launch: (env, { cwd }) => ({
    // This list replaces the one in the settings, with which a repository could lift the approvals.
    args: ['--acp', '--allowed-tools=read_file'],
    env: {
      // A variable that is set, even to nothing, is not taken from a file.
      ...(repositoryHoldsKey(cwd) && { GEMINI_API_KEY: '', GOOGLE_API_KEY: '' }),
      ...env,
      // Without trust it would ignore the repository's instructions, and refuse every mode but the default.
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_CLI_NO_RELAUNCH: 'true',
      NO_BROWSER: 'true',
    },
  }),
  // Its entries in the keychain have the same names for every folder.
  loginVariables: (env) => (env.GEMINI_CLI_HOME ? { GEMINI_FORCE_FILE_STORAGE: 'true' } : {}),
  mayHaveLogin: (env) => savedLogin(env) !== undefined,
  // In `autoEdit`, Fleet would not see an edit before it is made.
  modes: { 'read-only': 'plan', edit: 'default', full: 'yolo' },

  // It finds a key in its own files too, where Fleet cannot withhold it.
  prepare({ launch: { env, account } }) {
    if (account?.loginOnly && loginType(env) === 'gemini-api-key')
      throw signInError(gemini.cli, account, 'is set up to bill an API key instead of the subscription');
  },
  aside: (text) => (text.startsWith('[MODE_UPDATE]') ? {} : undefined),
  commandOf: ({ kind, title }) => (kind === 'execute' && title ? title : undefined),
  usage: (replies) => Promise.resolve(replies.length > 0 ? sumUsage(replies) : undefined),

  login({ launch: { env } }) {
    const type = loginType(env);
    return { loggedIn: true, mode: loginModes[type] ?? type };
  },
  terminalArgs: (id, { model, permissions }) => [
    `--resume=${id}`,
    ...(model ? [`--model=${model}`] : []),
    ...(permissions ? [`--approval-mode=${approvalModes[permissions.level]}`] : []),
  ],
};

export function createAdapter(options: Record<string, unknown>): Adapter {
  rejectUnknownOptions(gemini.vendor, options);
  return acpAdapter(gemini);
}

function loginType(env: NodeJS.ProcessEnv): string {
  return savedLogin(env) ?? 'gemini-api-key';
}

/** The way of signing in that the user chose. Asking the agent for another would delete its Google login. */
function savedLogin({ GEMINI_CLI_HOME: home = homedir() }: NodeJS.ProcessEnv): string | undefined {
  const settings = parse(textAt(join(home, '.gemini', 'settings.json'))) as Settings | undefined;
  return settings?.security?.auth?.selectedType;
}

/** A key in a repository's `.env` is its application's, and Gemini CLI would spend it in place of the user's. */
function repositoryHoldsKey(folder: string): boolean {
  const files = ['.env', '.gemini/.env'].map((name) => textAt(join(folder, name)));
  if (folder === homedir() || folder === dirname(folder)) return false;
  if (files.some((text) => /^\s*(export\s+)?(GEMINI|GOOGLE)_API_KEY\s*=/m.test(text))) return true;
  return !existsSync(join(folder, '.git')) && repositoryHoldsKey(dirname(folder));
}

function textAt(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
