import { signInError } from '../../core/adapter/cli.ts';
import type { Account } from '../../core/adapter/contract.ts';
import { AgentError } from '../../core/adapter/failure.ts';
import { cli } from './cli.ts';
import type { Result } from './protocol.ts';

/** What came before a failed result, and tells its causes apart. */
export interface Clues {
  /** The `error` of the last assistant message. */
  error?: string;
  resetAt?: string;
}

export function errorOf(result: Result, { error, resetAt }: Clues, account?: Account): AgentError {
  const { startup_failure_reason: startup, api_error, api_error_status: status, terminal_reason } = result;
  const said =
    result.result || result.errors?.join(' ') || `It stopped with ${terminal_reason ?? result.subtype}.`;
  const message = `${cli.title}: ${said}`;

  if (startup === 'bypass_root') {
    return new AgentError(
      'unavailable',
      `${cli.title} refuses full permissions as root. Use "permissions: edit", or run as another user.`,
    );
  }
  if (
    startup === 'resume_target_not_found' ||
    said.includes('--resume requires') ||
    terminal_reason === 'prompt_too_long'
  )
    return new AgentError('lost-conversation', message);
  if (startup) return new AgentError('unavailable', message);
  if (api_error === 'no_credential') return signInError(cli, account);
  if (error === 'authentication_failed') return refusedLogin(account);
  if (api_error === 'usage_limit_reached') return new AgentError('limit', message, resetAt);
  if (error === 'billing_error') return new AgentError('limit', message);
  if (error === 'rate_limit' || error === 'server_error' || (status ?? 0) >= 500)
    return new AgentError('overloaded', message);
  return new AgentError('other', message);
}

export function refusedLogin(account?: Account): AgentError {
  return signInError(cli, account, 'had its login or API key refused');
}
