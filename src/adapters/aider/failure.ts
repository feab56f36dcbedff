import type { FailureKind } from '../../core/adapter/contract.ts';
import { AgentError } from '../../core/adapter/failure.ts';
import { cli, keyAdvice, minVersion } from './cli.ts';

/** The first that matches counts. Providers report spent credit under many error classes. */
const causes: [RegExp, FailureKind][] = [
  [/has hit a token limit|exceeds the .* token limit/, 'lost-conversation'],
  [/insufficient.(credits|quota)|credit balance|BudgetExceededError|RateLimitError/i, 'limit'],
  [/AuthenticationError|PermissionDeniedError|no API keys were provided/, 'auth'],
  [/(InternalServer|ServiceUnavailable|BadGateway|APIConnection)Error|litellm\.Timeout/, 'overloaded'],
  [/^litellm\.|^Empty response received/, 'other'],
];

/** Aider exits with 0 when the model fails, and says why only in its notices. */
export function errorIn(notices: string[]): AgentError | undefined {
  const lastAttempt = notices.slice(notices.findLastIndex((notice) => notice.startsWith('Retrying in ')) + 1);
  for (const [pattern, kind] of causes) {
    const notice = lastAttempt.find((text) => pattern.test(text));
    if (notice) return new AgentError(kind, `${cli.title}: ${notice} ${kind === 'auth' ? keyAdvice : ''}`);
  }
  return undefined;
}

export function tooOld(evidence: string): AgentError {
  return new AgentError(
    'unavailable',
    `Fleet needs ${cli.title} ${minVersion} or later. Update it with: aider --upgrade (${evidence})`,
  );
}
