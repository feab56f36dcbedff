import { resolve } from 'node:path';
import { isPlainlyInside } from '../../core/adapter/paths.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import type { History } from './history.ts';

export const questionEnd = / (\(Y\)es\/\(N\)o[^[\n]{0,60} \[(Yes|No)\]:|\(Y\/n\)) $/;

/** The only questions that come in place of a reply. Aider gives up after them. */
export const lastQuestions = /^(Open URL for more info|Try to proceed anyway|Open a GitHub Issue)/;

/** Whether to say yes. `subject` is what Aider printed above the question: a path, or commands. */
export async function confirm(
  question: string,
  subject: string[],
  turn: Turn,
  history: History,
): Promise<boolean> {
  if (/^Run shell commands?\?/.test(question)) return mayRun(subject, turn);
  if (question.startsWith('Edit the files?')) return turn.permissions.level !== 'read-only';
  const isToRead = question.startsWith('Add file to the chat?');
  if (!isToRead && !/^(Create new file|Allow edits to file .*)\?/.test(question)) return false;

  // Aider edits a file in the chat without asking again, so adding one counts as editing it.
  const name = subject.join('\n');
  const path = resolve(history.root, name);
  const isReadOnly = turn.permissions.level === 'read-only';
  if (isReadOnly || isPlainlyInside(history.root, name)) {
    if (isReadOnly && !isToRead) return false;
    history.addFile(path);
    return true;
  }
  const title = 'Write outside the worktree or through a link';
  return (await turn.ask({ kind: 'approval', title, detail: path })).decision === 'allow';
}

/** Aider runs each line by itself, whatever quotes join them, so each is judged by itself. */
async function mayRun(lines: string[], turn: Turn): Promise<boolean> {
  const commands = lines.filter((line) => line && !line.startsWith('#'));
  for (const command of commands) {
    if ((await turn.ask({ kind: 'approval', title: 'Run a command', command })).decision === 'allow')
      continue;
    turn.emit({ type: 'note', level: 'info', text: `Not run: ${commands.join('; ')}` });
    return false;
  }
  return commands.length > 0;
}
