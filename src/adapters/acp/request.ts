import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ApprovalRequest } from '../../core/adapter/contract.ts';
import { isPlainlyInside } from '../../core/adapter/paths.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import type { Descriptor } from './descriptor.ts';
import { commandInInput, editsOf, pathsOf, textOf, type ToolCall } from './tool-call.ts';

const reads = ['read', 'search'];
const writes = ['edit', 'delete', 'move'];

/**
 * What to put to the gate when an agent asks about a call, or nothing when the level plainly covers it.
 * The request alone is not to be believed: Copilot calls a write outside its folder a `read`. So
 * `announced`, what the agent said of the same call before, counts too.
 */
export function approvalFor(
  asked: ToolCall,
  announced: ToolCall | undefined,
  { cwd, permissions: { level } }: Turn,
  { commandOf = commandInInput }: Descriptor,
): ApprovalRequest | undefined {
  const views = announced ? [asked, announced] : [asked];
  const kind = announced?.kind ?? asked.kind ?? 'other';
  const paths = [...new Set(views.flatMap(pathsOf))];
  const outside = paths.filter((path) => !isWithin(cwd, path));
  // An agent that asks under another kind than it announced asks for more than the call itself.
  const plain = outside.length === 0 && (asked.kind ?? kind) === kind;

  if (plain && paths.length > 0) {
    if (reads.includes(kind) || (writes.includes(kind) && level !== 'read-only')) return undefined;
  }

  const command = kind === 'execute' ? views.map(commandOf).find(Boolean) : undefined;
  // `allow` vouches for a command in the worktree, not for the same words elsewhere.
  if (command && plain)
    return { kind: 'approval', title: 'Run a command', command, detail: textOf(asked) || undefined };

  const edits = views.map(editsOf).find(Boolean);
  const subject = command ?? (outside.length > 0 ? undefined : (asked.title ?? announced?.title));
  const input = !command && !edits && asked.rawInput && JSON.stringify(asked.rawInput, null, 2);
  const detail = [subject, ...outside, textOf(asked), input].filter(
    (line) => typeof line === 'string' && line,
  );
  return { kind: 'approval', title: titleOf(kind, outside.length > 0), detail: detail.join('\n'), edits };
}

function titleOf(kind: string, outside: boolean): string {
  const where = outside ? ' outside the worktree' : '';
  if (writes.includes(kind)) return `Change files${where}`;
  if (reads.includes(kind) && outside) return `Read${where}`;
  if (kind === 'execute') return `Run a command${where}`;
  return kind === 'fetch' ? 'Use the network' : `Use a tool${where}`;
}

/** An agent may name the worktree by its real path. */
function isWithin(cwd: string, path: string): boolean {
  return [cwd, realpathSync(cwd)].some(
    (folder) => path === '.' || path === resolve(folder) || isPlainlyInside(folder, path),
  );
}
