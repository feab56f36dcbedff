import { findProgram, withLogin } from '../../core/adapter/cli.ts';
import type {
  Account,
  AuthStatus,
  ModelInfo,
  ResumeOptions,
  TerminalCommand,
} from '../../core/adapter/contract.ts';
import { failureOf } from '../../core/adapter/failure.ts';
import { outputOf } from '../../core/process/output.ts';
import { cli } from './cli.ts';
import { explain } from './failure.ts';

interface Login {
  env: NodeJS.ProcessEnv;
  /** Who is signed in and what is left to spend, in words that change too often to parse. */
  report: string;
}

/** Comes before all else: with no login, Amp would open a browser and wait. */
export function checkLogin(account?: Account): Promise<Login> {
  return withLogin(cli, account, async (env) => {
    try {
      return { env, report: await outputOf(cli, { args: ['usage'], env, account }) };
    } catch (error) {
      throw explain(error, account);
    }
  });
}

export async function authStatus(account?: Account): Promise<AuthStatus> {
  try {
    const { env, report } = await checkLogin(account);
    const detail = report
      .replaceAll('**', '')
      .trim()
      .split(/\s*\n\s*/)
      .join('; ');
    return { loggedIn: true, mode: env.AMP_API_KEY ? 'api-key' : 'credits', detail };
  } catch (error) {
    const { kind, message } = failureOf(error);
    if (kind !== 'auth') throw error;
    return { loggedIn: false, detail: message };
  }
}

/** Amp picks the model itself, by mode. */
export function availableModels(): Promise<ModelInfo[]> {
  return Promise.resolve([
    { id: 'low', latencyClass: 'fast' },
    { id: 'medium', latencyClass: 'fast' },
    { id: 'high', latencyClass: 'slow' },
    { id: 'ultra', latencyClass: 'slow' },
  ]);
}

export async function terminal(conversationId: string, { account }: ResumeOptions): Promise<TerminalCommand> {
  const { env } = await checkLogin(account);
  return { command: findProgram(cli, account), args: ['threads', 'continue', conversationId], env };
}
