import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import which from 'which';
import type { CatalogEntry } from './catalog.ts';
import type { Account } from './contract.ts';
import { AgentError } from './failure.ts';

const probeTimeoutMs = 20_000;

/** A vendor's command-line program, and the variables that decide whose login it uses. */
export interface Cli extends NonNullable<CatalogEntry['cli']> {
  title: string;
  /** The oldest version that Fleet's arguments are known to suit. */
  minVersion?: string;
  /** Would replace a stored login without a word. */
  credentialVariables?: readonly string[];
}

export interface CliEnvironment {
  /** This process's variables without its credentials, and then the account's. */
  env: NodeJS.ProcessEnv;
  /** The credentials that were left out, to fall back on when there is no login. */
  inherited?: Record<string, string>;
}

export function environmentFor(cli: Cli, account?: Account): CliEnvironment {
  const { configDirVariable, credentialVariables = [] } = cli;
  const env = { ...process.env };
  const inherited: Record<string, string> = {};
  for (const name of credentialVariables) {
    if (env[name]) inherited[name] = env[name];
    delete env[name];
  }
  if (configDirVariable && account?.configDir) env[configDirVariable] = account.configDir;
  Object.assign(env, account?.env);

  const chosen = account?.loginOnly || credentialVariables.some((name) => account?.env?.[name] !== undefined);
  return { env, inherited: chosen || Object.keys(inherited).length === 0 ? undefined : inherited };
}

export function findProgram(cli: Cli, account?: Account): string {
  const command = account?.command ?? cli.command;
  const path = account?.env?.PATH ?? process.env.PATH;
  const program = which.sync(command, { path, nothrow: true });
  if (program) return program;
  const where =
    basename(command) === command
      ? `"${command}" is not on PATH (${path})`
      : `there is no program at ${command}`;
  throw new AgentError(
    'unavailable',
    `${cli.title} is not installed: ${where}. Install it with: ${cli.install}`,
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
  const signal = AbortSignal.timeout(probeTimeoutMs);
  try {
    return await probe({ cwd, signal });
  } catch (error) {
    throw signal.aborted
      ? new AgentError('timeout', `The agent gave no answer in ${probeTimeoutMs / 1000} s.`)
      : error;
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
