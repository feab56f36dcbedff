import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import which from 'which';
import type { CatalogEntry } from './catalog.ts';
import type { Account } from './contract.ts';
import { AgentError, failureOf } from './failure.ts';

const PROBE_TIMEOUT_MS = 20_000;

/** A vendor's command-line program, and the variables that decide whose login it uses. */
export interface Cli extends NonNullable<CatalogEntry['cli']> {
  title: string;
  /** The oldest version that Fleet's arguments are known to suit. */
  minVersion?: string;
  /** Would replace a stored login without a word. */
  credentialVariables?: readonly string[];
  /** Those of them that hold a subscription's token, and so bill nothing. */
  subscriptionVariables?: readonly string[];
}

export interface CliEnvironment {
  /** This process's variables without its credentials, and then the account's. */
  env: NodeJS.ProcessEnv;
  /** The credentials that were left out, to fall back on when there is no login. */
  inherited?: Record<string, string>;
}

export function environmentFor(cli: Cli, account?: Account): CliEnvironment {
  const { configDirVariable, credentialVariables = [], subscriptionVariables } = cli;
  const env = { ...process.env };
  const inherited: Record<string, string> = {};
  for (const name of credentialVariables) {
    if (env[name] && (!account?.loginOnly || subscriptionVariables?.includes(name)))
      inherited[name] = env[name];
    delete env[name];
  }
  if (configDirVariable && account?.configDir) env[configDirVariable] = account.configDir;
  Object.assign(env, account?.env);

  const chosen = credentialVariables.some((name) => account?.env?.[name] !== undefined);
  return { env, inherited: chosen || Object.keys(inherited).length === 0 ? undefined : inherited };
}

/**
 * Tries the account's own variables or its stored login. If `attempt` fails for want of a login,
 * it gets another go with the inherited credentials, where there are any that may be used.
 */
export async function withLogin<T>(
  cli: Cli,
  account: Account | undefined,
  attempt: (env: NodeJS.ProcessEnv, canFallBack: boolean) => Promise<T>,
): Promise<T> {
  const { env, inherited } = environmentFor(cli, account);
  try {
    return await attempt(env, inherited !== undefined);
  } catch (error) {
    if (!inherited || failureOf(error).kind !== 'auth') throw error;
    return attempt({ ...env, ...inherited }, false);
  }
}

export function findProgram(cli: Cli, account?: Account): string {
  const command = account?.command ?? cli.command;
  const path = account?.env?.PATH ?? process.env.PATH ?? '';
  const isBare = basename(command) === command;
  // Left to itself, `which` looks in the working folder first on Windows, and so among a repository's files.
  const folders = path.replaceAll('"', '').split(delimiter).filter(isAbsolute);
  for (const candidate of isBare ? folders.map((folder) => join(folder, command)) : [command]) {
    const program = which.sync(candidate, { nothrow: true });
    if (program) return program;
  }
  const where = isBare ? `"${command}" is not on PATH (${path})` : `there is no program at ${command}`;
  throw new AgentError(
    'unavailable',
    `${cli.title} is not installed: ${where}. Give its path as the ship's "command", or install it with: ${cli.install}`,
  );
}

/** `problem` continues a sentence about the agent, as in "is signed out". */
export function signInError(cli: Cli, account: Account | undefined, problem = 'is signed out'): AgentError {
  const { title, signIn = cli.command, configDirVariable } = cli;
  const folder =
    configDirVariable && account?.configDir ? `${configDirVariable}="${account.configDir}" ` : '';
  return new AgentError('auth', `${title} ${problem}. Sign in with: ${folder}${signIn}`);
}

/** Gives a question about a login a time limit and an empty folder, where no repository's settings apply. */
export async function inEmptyFolder<T>(
  probe: (place: { cwd: string; signal: AbortSignal }) => Promise<T>,
): Promise<T> {
  const cwd = await mkdtemp(join(tmpdir(), 'fleet-probe-'));
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  try {
    return await probe({ cwd, signal });
  } catch (error) {
    throw signal.aborted
      ? new AgentError('timeout', `The agent gave no answer in ${PROBE_TIMEOUT_MS / 1000} s.`)
      : error;
  } finally {
    await rm(cwd, { recursive: true, force: true, maxRetries: 3 });
  }
}
