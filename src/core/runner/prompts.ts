import { listSome } from '../format.ts';
import type { ShellResult } from '../process/shell.ts';
import type { RunSpec } from './protocol.ts';

export const CARRY_ON = 'Carry on with the mission from where you left off.';

const HOW_TO_FINISH =
  'You work in a git worktree of your own. Stay on its branch, and do not push. What you leave uncommitted ' +
  'is committed for you, with your final reply as the message: begin that reply with a one-line commit subject.';

/** What goes with the brief. */
export function briefing({ prerequisites, level }: RunSpec): string {
  const reports = prerequisites.map(({ id, summary }) => `Mission ${id}: ${summary || '(no report)'}`);
  return paragraphs(
    reports.length > 0 && 'The work of these missions is already in your worktree. They reported:',
    ...reports,
    level !== 'read-only' && HOW_TO_FINISH,
  );
}

export function verifyFailed(command: string, { ending, tail }: ShellResult): string {
  return paragraphs(
    `The check \`${command}\` failed with ${ending}. Fix the cause. Its output ended:`,
    fenced(tail),
  );
}

export function commitRefused(output: string): string {
  return paragraphs(
    'A git hook refused the commit. Fix the cause; do not bypass the hook. If it objects to the message, ' +
      'begin your final reply with a better commit subject. It said:',
    fenced(output),
  );
}

export function resolveConflicts(files: readonly string[]): string {
  return (
    `A git merge in your worktree stopped at conflicts in: ${listSome(files, 50)}. Edit those files so that they ` +
    'keep the intent of both sides and hold no conflict markers. Do nothing else for now: the merge is committed for you.'
  );
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}
