import { firstLine } from '../format.ts';
import { git } from '../git/git.ts';
import type { Message } from '../state/records.ts';
import type { TranscriptEvent } from '../state/transcript-event.ts';
import { readTranscript, transcriptPath } from '../state/transcript.ts';
import { snapshotWork } from '../worktrees/snapshots.ts';
import { listWork } from '../worktrees/work.ts';
import type { RunContext } from './context.ts';
import { fenced, paragraphs } from './prompts.ts';

const ACCOUNT_LENGTH = 12_000;
const DIFF_LENGTH = 40_000;
const PAGES_TO_READ = 16;

/** What a new conversation needs, besides the brief, to carry on another's work without redoing it. */
export async function handOver(run: RunContext, earlierMessages: readonly Message[]): Promise<string> {
  const [account, diff] = await Promise.all([accountOfWork(run), diffSoFar(run)]);
  return paragraphs(
    'Another conversation began this mission, and its work is in your worktree. Carry on from there, and do not redo it.',
    earlierMessages.length > 0 && 'Since the brief, the user has said:',
    ...earlierMessages.map(({ text }) => fenced(text)),
    account && `What the agent said and did, latest last:\n${fenced(account)}`,
    diff ? `The changes so far:\n${fenced(diff)}` : 'No file has been changed so far.',
  );
}

async function accountOfWork({ location, spec, transcript }: RunContext): Promise<string> {
  transcript.flush();
  let account = '';
  let before: number | undefined;
  for (let pages = 0; pages < PAGES_TO_READ && before !== 0 && account.length < ACCOUNT_LENGTH; pages++) {
    const { events, start } = await readTranscript(transcriptPath(location, spec.key), before);
    account = events.map(retell).join('') + account;
    before = start;
  }
  return account.slice(-ACCOUNT_LENGTH).trim();
}

function retell(event: TranscriptEvent): string {
  switch (event.type) {
    case 'text':
      return event.text;
    case 'tool':
      return `\n[${event.name}] ${firstLine(event.detail ?? '', 200)}\n`;
    case 'tool-result':
      return event.ok ? '' : '[that failed]\n';
    case 'answer':
      if (event.answer?.decision === 'answer')
        return `[the user answered: ${event.answer.answers.join('; ')}]\n`;
      return event.answer?.decision === 'deny'
        ? `[refused: ${event.answer.reason ?? 'no reason given'}]\n`
        : '';
    default:
      return '';
  }
}

async function diffSoFar({ spec: { worktree }, work }: RunContext): Promise<string> {
  const now = await snapshotWork(worktree, await listWork(worktree));
  const diff = await git(worktree, [
    'diff',
    '--no-color',
    '--no-ext-diff',
    '--stat',
    '--patch',
    work.base ?? 'HEAD',
    now,
  ]);
  return diff.length > DIFF_LENGTH ? `${diff.slice(0, DIFF_LENGTH)}\n… the rest is in the worktree` : diff;
}
