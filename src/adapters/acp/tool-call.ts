import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { structuredPatch } from 'diff';
import type { FileEdit } from '../../core/adapter/contract.ts';
import { replacementDiff } from '../../core/adapter/diff.ts';

/** What is known of a tool call so far. An update carries only the fields that changed. */
export type ToolCall = ToolCallUpdate;

/** Beyond this many changed lines, finding the smallest diff takes too long. */
const maxEditLength = 2000;

export function merge(call: ToolCall | undefined, update: ToolCall): ToolCall {
  const news = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
  return { ...call, ...Object.fromEntries(news), toolCallId: update.toolCallId };
}

export function commandInInput({ rawInput }: ToolCall): string | undefined {
  const { command } = (rawInput ?? {}) as { command?: unknown };
  return typeof command === 'string' ? command : undefined;
}

export function pathsOf({ locations, content }: ToolCall): string[] {
  const changed = (content ?? []).filter((part) => part.type === 'diff');
  return [...new Set([...(locations ?? []), ...changed].map(({ path }) => path))];
}

export function textOf({ content }: ToolCall): string {
  return (content ?? [])
    .flatMap((part) => (part.type === 'content' && part.content.type === 'text' ? part.content.text : []))
    .join('\n');
}

export function editsOf({ content }: ToolCall): FileEdit[] | undefined {
  const edits = (content ?? [])
    .filter((part) => part.type === 'diff')
    .map(({ path, oldText, newText }) => ({ path, diff: diffOf(oldText ?? '', newText) }));
  return edits.length > 0 ? edits : undefined;
}

/** Agents send whole files, of which a reader wants only the changed parts. */
function diffOf(before: string, after: string): string {
  const patch =
    before && after && structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength });
  if (!patch) return replacementDiff(before, after);
  return patch.hunks
    .flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines.filter((line) => !line.startsWith('\\')),
    ])
    .map((line) => `${line}\n`)
    .join('');
}
