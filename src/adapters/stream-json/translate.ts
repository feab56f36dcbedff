import { resolve } from 'node:path';
import type { FileEdit } from '../../core/adapter/contract.ts';
import { replacementDiff } from '../../core/adapter/diff.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import type { AssistantMessage, Block, FileChange, StreamEvent, ToolInput, UserMessage } from './protocol.ts';

/** Turns what the agent says and does into events. A sub-agent shows as one tool call, with its steps as output. */
export function createTranslator(
  turn: Turn,
  describe: (input: ToolInput, cwd: string, tool: string) => ReturnType<typeof describeInput> = describeInput,
): (message: AssistantMessage | UserMessage | StreamEvent) => void {
  /** The message whose prose comes in pieces, and is then repeated whole. */
  let streamedId: string | undefined;

  function onStreamEvent({ event: { type, message, delta } }: StreamEvent): void {
    if (type === 'message_start') streamedId = message?.id;
    if (type === 'content_block_start') turn.endMessage();
    if (delta?.text) turn.emit({ type: 'text', text: delta.text });
    if (delta?.thinking) turn.emit({ type: 'thinking', text: delta.thinking });
  }

  function onAssistant({ message: { id, content }, error }: AssistantMessage): void {
    const isNew = !error && (id === undefined || id !== streamedId);
    for (const block of content) {
      if (block.type === 'tool_use') {
        turn.emit({
          type: 'tool',
          id: block.id,
          name: block.name,
          ...describe(block.input, turn.cwd, block.name),
        });
      } else if (isNew && (block.type === 'text' || block.type === 'thinking')) {
        turn.endMessage();
        turn.emit({ type: block.type, text: block.type === 'text' ? block.text : block.thinking });
      }
    }
  }

  function onUser({ message: { content }, tool_use_result }: UserMessage): void {
    for (const block of typeof content === 'string' ? [] : content) {
      if (block.type !== 'tool_result') continue;
      const edits = editsOf(tool_use_result, turn.cwd);
      const outcome = edits ? { edits } : { output: textOf(block.content) };
      turn.emit({ type: 'tool-result', id: block.tool_use_id, ok: !block.is_error, ...outcome });
    }
  }

  function onSubAgent(id: string, { message }: AssistantMessage): void {
    for (const block of message.content) {
      if (block.type !== 'tool_use') continue;
      const { detail = '' } = describe(block.input, turn.cwd, block.name);
      turn.emit({ type: 'tool-output', id, text: `${block.name} ${detail}\n` });
    }
  }

  return (message) => {
    if (message.parent_tool_use_id) {
      if (message.type === 'assistant') onSubAgent(message.parent_tool_use_id, message);
    } else if (message.type === 'stream_event') onStreamEvent(message);
    else if (message.type === 'assistant') onAssistant(message);
    else onUser(message);
  };
}

/** What a tool call acts on. */
export function describeInput(input: ToolInput, cwd: string): { detail?: string; path?: string } {
  const first = (...keys: string[]): string | undefined =>
    keys.map((key) => input[key]).find((value) => typeof value === 'string');
  const file = first('file_path', 'notebook_path');
  if (file) return { detail: file, path: resolve(cwd, file) };
  return { detail: first('command', 'pattern', 'url', 'query', 'skill', 'description', 'path') };
}

function editsOf(change: FileChange | undefined, cwd: string): FileEdit[] | undefined {
  if (!change?.filePath || !change.structuredPatch) return undefined;
  const hunks = change.structuredPatch.map(({ oldStart, oldLines, newStart, newLines, lines }) =>
    [`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`, ...lines, ''].join('\n'),
  );
  const diff = change.type === 'create' ? replacementDiff('', change.content ?? '') : hunks.join('');
  return [{ path: resolve(cwd, change.filePath), diff }];
}

export function textOf(content: string | Block[] = ''): string {
  if (typeof content === 'string') return content;
  return content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
}
