import type { ActivityEvent, FileEdit } from '../../core/adapter/contract.ts';
import { replacementDiff } from '../../core/adapter/diff.ts';
import { splitCommand } from '../../core/adapter/shell-words.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import type { Change, Item, Notification } from './protocol.ts';

type ToolCall = Omit<Extract<ActivityEvent, { type: 'tool' }>, 'type' | 'id'>;
type ToolResult = Omit<Extract<ActivityEvent, { type: 'tool-result' }>, 'type' | 'id'>;

/** Turns what one thread's agent says and does into events. */
export function createTranslator(turn: Turn): (notification: Notification) => void {
  /** How each open item's text began, and how much of it has come in pieces. */
  const streamed = new Map<string, { head: string; length: number }>();

  function stream(id: string, piece: string): string {
    const { head = piece.slice(0, 200), length = 0 } = streamed.get(id) ?? {};
    streamed.set(id, { head, length: length + piece.length });
    return piece;
  }

  /** The pieces can miss the end of the whole, and what a command prints in its first moment. */
  function remainder(id: string, whole: string): string {
    const { head = '', length = 0 } = streamed.get(id) ?? {};
    const start = Math.max(whole.indexOf(head), 0);
    return (
      whole.slice(start + length) +
      (start > 0 ? `\n[Printed before the above]\n${whole.slice(0, start)}` : '')
    );
  }

  function onStarted(item: Item): void {
    const call = callOf(item);
    if (call) turn.emit({ type: 'tool', id: item.id, ...call });
    else turn.endMessage();
  }

  function onCompleted(item: Item): void {
    const { id } = item;
    if (item.type === 'agentMessage') {
      // These questions do not block the turn, so the user answers them with a message.
      const questions = (item.questions ?? []).map(({ title, options }) =>
        [`\n\n${title}`, ...(options ?? [])].join('\n- '),
      );
      turn.emit({ type: 'text', text: remainder(id, item.text) + questions.join('') });
    } else if (item.type === 'contextCompaction') {
      turn.emit({ type: 'note', level: 'info', text: 'The conversation was compacted.' });
    } else if (callOf(item)) {
      const { output, ...result } = resultOf(item);
      turn.emit({ type: 'tool-result', id, ...result, ...(output && { output: remainder(id, output) }) });
    }
    streamed.delete(id);
  }

  return ({ method, params }) => {
    switch (method) {
      case 'item/started':
        return onStarted(params.item);
      case 'item/completed':
        return onCompleted(params.item);
      case 'item/agentMessage/delta':
        return turn.emit({ type: 'text', text: stream(params.itemId, params.delta) });
      case 'item/reasoning/summaryTextDelta':
        return turn.emit({ type: 'thinking', text: params.delta });
      case 'item/reasoning/summaryPartAdded':
        return turn.endMessage();
      case 'item/commandExecution/outputDelta':
        return turn.emit({
          type: 'tool-output',
          id: params.itemId,
          text: stream(params.itemId, params.delta),
        });
      default:
    }
  };
}

/** Removes the `bash -lc '…'` around a command. The model may name the shell, so only the system's own count. */
export function unwrapShell(command: string): string {
  const [[shell = '', flag = '', script, ...rest] = [], ...others] = splitCommand(command) ?? [];
  const isSystemShell =
    shell === process.env.SHELL || /^(\/usr(\/local)?|\/opt\/homebrew)?\/bin\/(ba|da|z)?sh$/.test(shell);
  return isSystemShell && /^-l?c$/.test(flag) && script !== undefined && rest.length + others.length === 0
    ? script
    : command;
}

export function editsOf(changes: Change[]): FileEdit[] {
  return changes.map(({ path, kind, diff }) => {
    if (kind.type === 'add') return { path, diff: replacementDiff('', diff) };
    if (kind.type === 'delete') return { path, diff: replacementDiff(diff, '') };
    return { path: kind.move_path ?? path, diff: diff.replace(/\n\nMoved to: .*$/, '') };
  });
}

/** Every file that a patch touches, with both ends of a rename. */
export function pathsOf(changes: Change[]): string[] {
  return changes.map(({ path, kind }) => (kind.move_path ? `${path} → ${kind.move_path}` : path));
}

function callOf(item: Item): ToolCall | undefined {
  switch (item.type) {
    case 'commandExecution':
      return { name: 'Shell', detail: unwrapShell(item.command) };
    case 'fileChange':
      return { name: 'Edit', detail: pathsOf(item.changes).join(', '), path: item.changes[0]?.path };
    case 'mcpToolCall':
      return { name: `${item.server}: ${item.tool}`, detail: JSON.stringify(item.arguments) };
    case 'collabAgentToolCall':
      return { name: 'Agent', detail: item.prompt ?? item.tool };
    case 'webSearch':
      return { name: 'Web search', detail: item.query };
    case 'imageView':
      return { name: 'View image', detail: item.path, path: item.path };
    default:
      return undefined;
  }
}

function resultOf(item: Item): ToolResult {
  const ok = !('status' in item) || item.status === 'completed';
  switch (item.type) {
    case 'commandExecution':
      return { ok, output: item.aggregatedOutput ?? undefined };
    case 'fileChange':
      return ok ? { ok, edits: editsOf(item.changes) } : { ok };
    case 'mcpToolCall':
      return {
        ok,
        output: item.error?.message ?? item.result?.content.flatMap(({ text }) => text ?? []).join('\n'),
      };
    default:
      return { ok };
  }
}
