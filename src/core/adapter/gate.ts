import { isAllowed } from './allow.ts';
import type { AgentRequest, Answer, Permissions } from './contract.ts';

/** The answer that a permission level gives by itself, or `undefined` when it is the user's to give. */
export function decide(request: AgentRequest, { level, allow }: Permissions): Answer | undefined {
  if (request.kind === 'question') return undefined;
  switch (level) {
    case 'full':
      return { decision: 'allow' };
    case 'read-only':
      return { decision: 'deny', reason: 'This task is read-only.' };
    case 'edit':
      return request.command !== undefined && isAllowed(request.command, allow)
        ? { decision: 'allow' }
        : undefined;
  }
}

export function unattended(request: AgentRequest): Answer {
  const reason =
    request.kind === 'question'
      ? 'No one is there to answer. Use your own judgement, and say what you assumed.'
      : 'No one is there to approve this. Do without it, or say what you need.';
  return { decision: 'deny', reason };
}
