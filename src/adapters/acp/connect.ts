import { client, type ClientApp } from '@agentclientprotocol/sdk';
import { environmentFor } from '../../core/adapter/cli.ts';
import { AgentError } from '../../core/adapter/failure.ts';
import type { Launch } from '../../core/process/agent-process.ts';
import { outputOf } from '../../core/process/output.ts';
import { Connection } from './connection.ts';
import type { Descriptor, Settings } from './descriptor.ts';
import { Session } from './session.ts';

export interface Visit extends Pick<Launch, 'signal'>, Settings {
  conversationId?: string;
  /** Handles what the agent sends. */
  app?: ClientApp;
  warn?: (text: string) => void;
}

/**
 * Runs `work` on a session that is signed in, and at its level: with the account's own variables
 * if they hold a credential, else with the stored login, else with inherited credentials.
 * `env` is the one that was chosen.
 */
export async function withSession<T>(
  descriptor: Descriptor,
  visit: Visit,
  work: (session: Session, env: NodeJS.ProcessEnv) => Promise<T> | T,
): Promise<T> {
  const { env: own, inherited } = environmentFor(descriptor.cli, visit.account);
  const fallback = inherited && { ...own, ...inherited };
  let env = fallback && descriptor.mayHaveLogin?.(own) === false ? fallback : own;
  const session = await open(descriptor, visit, env).catch((error) => {
    if (!fallback || env === fallback || !isKind(error, 'auth')) throw error;
    return open(descriptor, visit, (env = fallback));
  });
  try {
    return await work(session, env);
  } finally {
    await session.connection.process.close();
  }
}

export function isKind(error: unknown, kind: AgentError['kind']): error is AgentError {
  return error instanceof AgentError && error.kind === kind;
}

async function open(descriptor: Descriptor, visit: Visit, env: NodeJS.ProcessEnv): Promise<Session> {
  const { cwd, account, signal, app = client({ name: 'fleet' }) } = visit;
  const launch = {
    cwd,
    account,
    signal,
    ...descriptor.launch({ ...env, ...descriptor.loginVariables?.(env) }, visit),
  };
  const session = new Session(descriptor, launch, new Connection(descriptor, launch, app, visit.warn));
  try {
    await session.open(visit.conversationId);
    // A loaded session may come back at the level that it last had.
    const mode = descriptor.modes?.[visit.level];
    if (mode) await session.setMode(mode);
    return session;
  } catch (error) {
    await session.connection.process.close();
    const unexplained = !signal.aborted && (isKind(error, 'unavailable') || isKind(error, 'other'));
    throw (unexplained && (await tooOld(descriptor, launch))) || error;
  }
}

async function tooOld({ cli, version: needed }: Descriptor, launch: Launch): Promise<AgentError | undefined> {
  if (!needed) return undefined;
  const printed = await outputOf(cli, { ...launch, args: ['--version'] }).catch(() => '');
  const [found] = /\d+\.\d+\.\d+/.exec(printed) ?? [];
  if (!found || found.localeCompare(needed, 'en', { numeric: true }) >= 0) return undefined;
  return new AgentError(
    'unavailable',
    `${cli.title} ${found} is too old: Fleet needs ${needed} or later. Update it with: ${cli.install}`,
  );
}
