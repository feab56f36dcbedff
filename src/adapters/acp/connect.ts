import { client, type ClientApp } from '@agentclientprotocol/sdk';
import { signInError, withLogin } from '../../core/adapter/cli.ts';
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

/** Runs `work` on a session that is signed in, and at its level. `env` is the one that signed it in. */
export async function withSession<T>(
  descriptor: Descriptor,
  visit: Visit,
  work: (session: Session, env: NodeJS.ProcessEnv) => Promise<T> | T,
): Promise<T> {
  const { cli, mayHaveLogin } = descriptor;
  const { session, env } = await withLogin(cli, visit.account, async (env, canFallBack) => {
    if (canFallBack && mayHaveLogin?.(env) === false) throw signInError(cli, visit.account);
    return { session: await open(descriptor, visit, env), env };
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
    const opening = session.open(visit.conversationId);
    await (descriptor.whileStarting?.(opening, launch.env) ?? opening);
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

async function tooOld({ cli }: Descriptor, launch: Launch): Promise<AgentError | undefined> {
  const needed = cli.minVersion;
  if (!needed) return undefined;
  const printed = await outputOf(cli, { ...launch, args: ['--version'] }).catch(() => '');
  const [found] = /\d+\.\d+\.\d+/.exec(printed) ?? [];
  if (!found || found.localeCompare(needed, 'en', { numeric: true }) >= 0) return undefined;
  return new AgentError(
    'unavailable',
    `${cli.title} ${found} is too old: Fleet needs ${needed} or later. Update it with: ${cli.install}`,
  );
}
