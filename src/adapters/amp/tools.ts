import { resolve } from 'node:path';
import { quote } from 'shell-quote';
import { isAllowed } from '../../core/adapter/allow.ts';
import type { Answer, ApprovalRequest } from '../../core/adapter/contract.ts';
import { isPlainlyInside, worktreeRoot } from '../../core/adapter/paths.ts';
import { splitCommand } from '../../core/adapter/shell-words.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import type { ToolInput } from '../stream-json/protocol.ts';
import { describeInput } from '../stream-json/translate.ts';
import { onlyReads } from './reading-commands.ts';

const harmlessTools = ['skill', 'shell_command_status', 'shell_command_kill'];
const PATCH_HEADER = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.*)$/gm;

/** Decides on a tool call as the turn's level would, and asks for the rest. */
export function judge(tool: string, input: ToolInput, turn: Turn, withdrawn: AbortSignal): Promise<Answer> {
  const request = requestFor(tool, input, turn);
  return request
    ? turn.ask({ kind: 'approval', ...request }, withdrawn)
    : Promise.resolve({ decision: 'allow' });
}

export function describeCall(input: ToolInput, cwd: string, tool: string): ReturnType<typeof describeInput> {
  const paths = editedBy(tool, input);
  return paths[0] ? { detail: paths.join(', '), path: resolve(cwd, paths[0]) } : describeInput(input, cwd);
}

function requestFor(tool: string, input: ToolInput, turn: Turn): Omit<ApprovalRequest, 'kind'> | undefined {
  if (harmlessTools.includes(tool)) return undefined;
  const { level, allow } = turn.permissions;
  const root = worktreeRoot(turn.cwd);
  // Amp may start a relative path at either folder, and may expand `~` or a URI.
  const isInside = (path: string): boolean =>
    !/^(~|file:)/i.test(path) &&
    isPlainlyInside(root, path) &&
    isPlainlyInside(root, resolve(turn.cwd, path));

  const { command, workdir = turn.cwd } = input;
  if (tool === 'shell_command' && typeof command === 'string' && typeof workdir === 'string') {
    const isHere = resolve(turn.cwd, workdir) === root || isInside(workdir);
    if (!isHere) return { title: 'Run a command outside the worktree', detail: `In ${workdir}: ${command}` };
    const isFree = (words: string[]): boolean =>
      onlyReads(words, command) || (level === 'edit' && isAllowed(quote(words), allow));
    return splitCommand(command)?.every(isFree) ? undefined : { title: 'Run a command', command };
  }

  const paths = editedBy(tool, input);
  if (paths.length === 0) return { title: `Use ${tool}`, detail: JSON.stringify(input, null, 2) };
  if (level === 'edit' && paths.every(isInside)) return undefined;
  return { title: 'Write outside the worktree or through a link', detail: paths.join('\n') };
}

function editedBy(tool: string, { patchText, path }: ToolInput): string[] {
  if (tool === 'apply_patch' && typeof patchText === 'string')
    return [...patchText.matchAll(PATCH_HEADER)].map(([, name = '']) => name.trim());
  return ['create_file', 'edit_file'].includes(tool) && typeof path === 'string' ? [path] : [];
}
