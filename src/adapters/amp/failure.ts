import { signInError } from '../../core/adapter/cli.ts';
import type { Account, FailureKind } from '../../core/adapter/contract.ts';
import { AgentError, failureOf } from '../../core/adapter/failure.ts';
import { cli } from './cli.ts';

const causes: [RegExp, FailureKind][] = [
  [/\b(402|429)\b|paid credits|out of credits|insufficient credit|rate limit/i, 'limit'],
  [/overloaded|Cannot reach Amp|\b(50[234]|529)\b/i, 'overloaded'],
  [/thread.*(not found|does not exist)|invalid thread|context (window|limit)/i, 'lost-conversation'],
];

/** Amp gives the cause of a failure only in words, in a result or on its way out. */
export function explain(error: unknown, account?: Account): unknown {
  const { message } = failureOf(error);
  if (!message.startsWith(cli.title) || message.includes('is not installed')) return error;
  if (message.includes('Not logged in')) return signInError(cli, account);
  if (/Invalid or missing API key|Unauthorized/i.test(message))
    return signInError(cli, account, 'had its login or API key refused');
  const [, kind] = causes.find(([pattern]) => pattern.test(message)) ?? [];
  return kind ? new AgentError(kind, message) : error;
}
