import { signInError } from '../../core/adapter/cli.ts';
import type { Account, FailureKind, QuotaSnapshot } from '../../core/adapter/contract.ts';
import { AgentError } from '../../core/adapter/failure.ts';
import { cli } from './cli.ts';
import type { TurnError } from './protocol.ts';

const kinds: Record<string, FailureKind> = {
  usageLimitExceeded: 'limit',
  apiKeySpendLimitExceeded: 'limit',
  projectSpendLimitExceeded: 'limit',
  organizationSpendLimitExceeded: 'limit',
  unauthorized: 'auth',
  rateLimitExceeded: 'overloaded',
  serverOverloaded: 'overloaded',
  internalServerError: 'overloaded',
  contextWindowExceeded: 'lost-conversation',
};

export function errorOf(error: TurnError, quota: QuotaSnapshot | null, account?: Account): AgentError {
  const kind = kindOf(error);
  if (kind === 'auth') return signInError(cli, account, 'had its login or API key refused');
  // The message has the reset time only in prose. Work can go on once every spent window is reset.
  const resets = quota?.windows.filter(({ usedPercent }) => usedPercent >= 100).map(({ resetAt }) => resetAt);
  return new AgentError(
    kind,
    `${cli.title}: ${error.message}`,
    kind === 'limit' ? resets?.sort().at(-1) : undefined,
  );
}

/** Codex has one error code for all of these, so only the text tells them apart. */
export function openingErrorOf(error: Error): AgentError {
  if (error instanceof AgentError) return error;
  const lost = /no rollout found|invalid (session|thread) id/.test(error.message);
  const kind = lost
    ? 'lost-conversation'
    : /config|unknown variant/i.test(error.message)
      ? 'unavailable'
      : 'other';
  return new AgentError(kind, `${cli.title} could not open the conversation: ${error.message}`);
}

function kindOf({ codexErrorInfo: info, message }: TurnError): FailureKind {
  if (message.startsWith('stream disconnected')) return 'overloaded';
  if (info === null || typeof info === 'string') return kinds[info ?? ''] ?? 'other';
  const status = Object.values(info)[0]?.httpStatusCode;
  if (status === 401) return 'auth';
  return status === null || status === 429 || (status ?? 0) >= 500 ? 'overloaded' : 'other';
}
