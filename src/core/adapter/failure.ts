import { FleetError, messageOf } from '../errors.ts';
import type { Failure, FailureKind } from './contract.ts';

/** Thrown by an adapter to fail a turn with a known cause. Any other error counts as `other`. */
export class AgentError extends FleetError {
  readonly kind: FailureKind;
  readonly resetAt?: string;

  constructor(kind: FailureKind, message: string, resetAt?: string) {
    super(message);
    this.kind = kind;
    this.resetAt = resetAt;
  }
}

export function failureOf(error: unknown): Failure {
  const message = messageOf(error)
    .trim()
    .replace(/\s*\n\s*/g, ' ');
  if (!(error instanceof AgentError)) return { kind: 'other', message };
  return { kind: error.kind, message, ...(error.resetAt && { resetAt: error.resetAt }) };
}
