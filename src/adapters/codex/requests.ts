import { realpathSync } from 'node:fs';
import { sep } from 'node:path';
import type { ApprovalRequest, Question } from '../../core/adapter/contract.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import { powerShellScript } from './powershell.ts';
import type { Change, CommandApproval, ServerRequest } from './protocol.ts';
import { editsOf, pathsOf, unwrapShell } from './translate.ts';

export interface RequestContext {
  turn: Turn;
  withdrawn: AbortSignal;
  /** The changes of each patch under way, which a request names only by id. */
  patches: ReadonlyMap<string, Change[]>;
  /** Codex's refusals carry no words, so the reason goes to the model as a message. */
  explain: (reason: string) => Promise<void>;
}

export async function answerRequest(
  { method, params }: ServerRequest,
  context: RequestContext,
): Promise<object> {
  const { turn, withdrawn, patches, explain } = context;

  async function approves(request: Omit<ApprovalRequest, 'kind'>): Promise<boolean> {
    const answer = await turn.ask({ kind: 'approval', ...request }, withdrawn);
    if (answer.decision === 'allow') return true;
    const reason = answer.decision === 'deny' ? answer.reason : answer.answers.join('\n');
    if (reason) await explain(`Your request was declined: ${reason}`);
    return false;
  }

  async function answersTo(questions: Question[]): Promise<string[]> {
    const answer = await turn.ask({ kind: 'question', questions }, withdrawn);
    if (answer.decision === 'answer') return answer.answers;
    const reason = answer.decision === 'deny' && answer.reason;
    return questions.map(() => reason || 'The user did not answer.');
  }

  switch (method) {
    case 'item/commandExecution/requestApproval':
      return { decision: (await approves(commandApproval(params, turn.cwd))) ? 'accept' : 'decline' };

    case 'item/fileChange/requestApproval': {
      const changes = patches.get(params.itemId) ?? [];
      const detail = lines(
        ...pathsOf(changes),
        params.grantRoot && `And any file under ${params.grantRoot}`,
        params.reason,
      );
      const approved = await approves({
        title: 'Change files outside the sandbox',
        detail,
        edits: editsOf(changes),
      });
      return { decision: approved ? 'accept' : 'decline' };
    }

    case 'item/permissions/requestApproval': {
      const detail = lines(params.reason, JSON.stringify(params.permissions, null, 2));
      const approved = await approves({ title: 'Widen the sandbox for this turn', detail });
      return { permissions: approved ? params.permissions : {}, scope: 'turn' };
    }

    case 'item/tool/requestUserInput': {
      const texts = await answersTo(
        params.questions.map(({ question, options }) => ({ text: question, options: options ?? [] })),
      );
      return {
        answers: Object.fromEntries(
          params.questions.map(({ id }, index) => [id, { answers: [texts[index] ?? ''] }]),
        ),
      };
    }

    case 'mcpServer/elicitation/request': {
      const { serverName, message, _meta } = params;
      if (_meta?.codex_approval_kind !== 'mcp_tool_call')
        throw new Error(`Fleet cannot show the form of ${serverName}: ${message}`);
      const detail = lines(message, JSON.stringify(_meta.tool_params, null, 2));
      const approved = await approves({ title: `Use a tool of ${serverName}`, detail });
      return approved ? { action: 'accept', content: {} } : { action: 'decline', content: null };
    }

    default:
      throw new Error(`Fleet does not support ${String(method)}.`);
  }
}

function commandApproval(params: CommandApproval, worktree: string): Omit<ApprovalRequest, 'kind'> {
  const { kind = 'command', cwd, reason, networkApprovalContext, additionalPermissions } = params;
  const command = params.command
    ? (powerShellScript(params.command) ?? unwrapShell(params.command))
    : undefined;
  const extra = networkApprovalContext ?? additionalPermissions;
  const title = networkApprovalContext ? 'Use the network' : 'Run a command outside the sandbox';
  // `allow` vouches for a command in the worktree, not for the same words elsewhere or with more rights.
  if (kind === 'command' && !extra && isInside(cwd ?? worktree, worktree))
    return { title, command, detail: lines(reason) };
  return { title, detail: lines(command, cwd && `In ${cwd}`, extra && JSON.stringify(extra), reason) };
}

function isInside(path: string, folder: string): boolean {
  return (realpathSync(path) + sep).startsWith(realpathSync(folder) + sep);
}

function lines(...texts: (string | null | undefined)[]): string | undefined {
  return texts.filter(Boolean).join('\n') || undefined;
}
