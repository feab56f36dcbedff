import type {
  PermissionOptionKind,
  RequestPermissionRequest,
  RequestPermissionResponse,
} from '@agentclientprotocol/sdk';
import type { Answer, ApprovalRequest } from '../../core/adapter/contract.ts';
import { decide, unattended } from '../../core/adapter/gate.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import type { Descriptor } from './descriptor.ts';
import { approvalFor } from './request.ts';
import type { Translator } from './translate.ts';

/** Answers an agent's requests for permission, and keeps what it must yet be told about them. */
export class Approvals {
  private readonly turn: Turn;
  private readonly descriptor: Descriptor;
  private readonly translator: Translator;
  /** The user's reasons for refusals, which the protocol has no place for. */
  private readonly reasons: string[] = [];
  private lastRefusal?: { reason?: string; atMove: number };
  /** The call that the user last let leave the worktree. Agents ask twice about those. */
  private cleared?: string;

  constructor(turn: Turn, descriptor: Descriptor, translator: Translator) {
    this.turn = turn;
    this.descriptor = descriptor;
    this.translator = translator;
  }

  /** Some agents end their turn at a refusal, with the work half done. And none is told the user's reason. */
  takeFollowUp(): string | undefined {
    const cutShort = this.lastRefusal?.atMove === this.translator.moves;
    const reasons = new Set(
      [...this.reasons.splice(0), cutShort && this.lastRefusal?.reason].filter(Boolean),
    );
    this.lastRefusal = undefined;
    if (!cutShort && reasons.size === 0) return undefined;
    return ['A request of yours was declined.', ...reasons, 'Carry on with the task.'].join('\n\n');
  }

  async answer(
    { toolCall, options }: RequestPermissionRequest,
    withdrawn: AbortSignal,
  ): Promise<RequestPermissionResponse> {
    const announced = this.translator.recall(toolCall);
    const request = approvalFor(toolCall, announced, this.turn, this.descriptor);
    const cleared = announced && this.cleared === toolCall.toolCallId;
    const answer = request && !cleared ? await this.turn.ask(request, withdrawn) : undefined;
    const allowed = !answer || answer.decision === 'allow';
    if (request && answer && !allowed) this.noteRefusal(request, answer);
    if (request && !request.command && allowed) this.cleared = toolCall.toolCallId;

    // Never an "always": the agent would remember it beyond this turn's level.
    const kind: PermissionOptionKind = allowed ? 'allow_once' : 'reject_once';
    const option = !this.turn.signal.aborted && options.find((offered) => offered.kind === kind);
    return {
      outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' },
    };
  }

  private noteRefusal(request: ApprovalRequest, answer: Answer): void {
    const reason = reasonOf(answer);
    const routine = reasonOf(decide(request, this.turn.permissions) ?? unattended(request));
    if (reason && reason !== routine) this.reasons.push(reason);
    this.lastRefusal = { reason, atMove: this.translator.moves };
  }
}

export function reasonOf(answer: Answer): string | undefined {
  if (answer.decision === 'answer') return answer.answers.join('\n');
  return answer.decision === 'deny' ? answer.reason : undefined;
}
