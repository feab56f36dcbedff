import { RequestError } from '@agentclientprotocol/sdk';
import { signInError, type Cli } from '../../core/adapter/cli.ts';
import type { Account, FailureKind } from '../../core/adapter/contract.ts';
import { AgentError } from '../../core/adapter/failure.ts';

const authRequired = -32000;

/** The protocol has a code for none of these, so they are told by HTTP status and wording. The first counts. */
const signs: [FailureKind, RegExp][] = [
  ['lost-conversation', /context.?(length|window|overflow)|prompt is too long|input token count.*exceeds/i],
  [
    'limit',
    /\b402\b|quota|usage limit|credit balance|insufficient (balance|credit|funds)|(add a|no) payment method|upgrade your plan/i,
  ],
  [
    'auth',
    /\b401\b|unauthori[sz]ed|authenticat|ProviderAuthError|(invalid|incorrect|missing).{0,10}api.?key|api.?key (is )?(not valid|invalid|missing|expired)|sign in/i,
  ],
  [
    'overloaded',
    /\b(429|50[0234]|529)\b|rate.?limit|too many requests|overloaded|unavailable|capacity|fetch failed|(cannot|unable to) connect|ECONN/i,
  ],
];

export function errorOf(error: unknown, cli: Cli, account?: Account): Error {
  if (!(error instanceof RequestError)) return error as Error;
  const { details, errorName = '' } = (error.data ?? {}) as { details?: unknown; errorName?: string };
  const message = [error.message.replace(/^Internal error:? ?/, ''), typeof details === 'string' && details]
    .filter(Boolean)
    .join(': ');
  if (error.code === authRequired) return signInError(cli, account, `is signed out (${clause(message)})`);
  const failure = describeFailure(message || error.message, cli, account, `${error.code} ${errorName}`);
  return Object.assign(failure, { cause: error });
}

/** `hints` are codes that came with the message. */
export function describeFailure(message: string, cli: Cli, account?: Account, hints = ''): AgentError {
  const [kind = 'other'] = signs.find(([, sign]) => sign.test(`${hints} ${message}`)) ?? [];
  return kind === 'auth'
    ? signInError(cli, account, 'had its login or API key refused')
    : new AgentError(kind, `${cli.title}: ${message}`);
}

/** Each agent has its own way to say that it does not know a session, and some give no reason at all. */
export function loadingErrorOf(error: Error): Error {
  const refused =
    error instanceof AgentError && error.cause instanceof RequestError && error.kind === 'other';
  return refused
    ? new AgentError('lost-conversation', `The conversation could not be loaded. ${error.message}`)
    : error;
}

function clause(sentence: string): string {
  return sentence.trim().replace(/\.$/, '');
}
