import type { ApprovalRequest, FileEdit, Question } from '../../core/adapter/contract.ts';
import { replacementDiff } from '../../core/adapter/diff.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import type { ToolInput } from '../stream-json/protocol.ts';
import { describeInput } from '../stream-json/translate.ts';
import type { ToolRequest } from './protocol.ts';

type Verdict = { behavior: 'allow'; updatedInput: ToolInput } | { behavior: 'deny'; message: string };

interface AskedQuestion {
  question: string;
  options?: Question['options'];
  multiSelect?: boolean;
}

/** Answers "may I use this tool?", which is also how Claude Code puts questions to the user. */
export async function answerToolRequest(
  request: ToolRequest,
  turn: Turn,
  withdrawn: AbortSignal,
): Promise<Verdict> {
  const { tool_name, input } = request;
  const asked = tool_name === 'AskUserQuestion' ? (input.questions as AskedQuestion[]) : undefined;
  const answer = await turn.ask(
    asked ? { kind: 'question', questions: asked.map(toQuestion) } : toApproval(request, turn.cwd),
    withdrawn,
  );
  if (answer.decision === 'deny') return { behavior: 'deny', message: answer.reason || 'The user declined.' };
  if (answer.decision === 'allow') return { behavior: 'allow', updatedInput: input };
  // Words in reply to an approval are no consent.
  if (!asked) return { behavior: 'deny', message: answer.answers.join('\n') };
  const answers = Object.fromEntries(
    asked.map(({ question }, index) => [question, answer.answers[index] ?? '']),
  );
  return { behavior: 'allow', updatedInput: { ...input, answers } };
}

function toQuestion({ question, options = [], multiSelect }: AskedQuestion): Question {
  return {
    text: question,
    options: options.map(({ label, description }) => ({ label, description })),
    multiple: multiSelect,
  };
}

function toApproval({ tool_name, input, blocked_path }: ToolRequest, cwd: string): ApprovalRequest {
  const { detail, path } = describeInput(input, cwd);
  if (tool_name === 'Bash' || tool_name === 'PowerShell') {
    // `allow` reads a backslash as an escape, which PowerShell does not.
    if (tool_name === 'PowerShell' && detail?.includes('\\'))
      return { kind: 'approval', title: 'Run a command', detail };
    const reason = [input.description, blocked_path].filter((line) => typeof line === 'string').join('\n');
    return { kind: 'approval', title: 'Run a command', command: detail, detail: reason || undefined };
  }
  if (path && tool_name === 'Read') return { kind: 'approval', title: 'Read a file', detail: path };
  const edits = path && proposedEdits(path, input);
  if (edits && (tool_name === 'Write' || tool_name === 'Edit'))
    return { kind: 'approval', title: 'Change a file', detail: path, edits };
  return { kind: 'approval', title: `Use ${tool_name}`, detail: JSON.stringify(input, null, 2) };
}

function proposedEdits(
  path: string,
  { content, old_string, new_string = content }: ToolInput,
): FileEdit[] | undefined {
  if (typeof new_string !== 'string') return undefined;
  return [{ path, diff: replacementDiff(typeof old_string === 'string' ? old_string : '', new_string) }];
}
