import { stripVTControlCharacters } from 'node:util';
import { FleetError } from '../errors.ts';
import { lastLines } from '../format.ts';
import { fenced, paragraphs } from '../runner/prompts.ts';
import type { Check, Details, GitHub } from './github.ts';
import type { PullRequest } from './protocol.ts';

/** A failed check or a review comment. */
export interface Remark {
  id: string;
  /** A check's log is fetched only when it is wanted. */
  text: () => Promise<string> | string;
}

/** Anyone can comment on a public repository, and what is sent steers an agent. */
const TRUSTED = ['OWNER', 'MEMBER', 'COLLABORATOR'];
const LOG_LINES = 150;
const LOG_LENGTH = 12_000;

export function checksOf({ statusCheckRollup }: Details): PullRequest['checks'] {
  const results = (statusCheckRollup ?? []).map(resultOf);
  return (['failing', 'pending', 'passing'] as const).find((result) => results.includes(result));
}

export async function remarksOn(github: GitHub, pull: Details): Promise<Remark[]> {
  const failed = (pull.statusCheckRollup ?? []).filter((check) => resultOf(check) === 'failing');
  const general = [...pull.reviews, ...pull.comments].filter(
    ({ body, state, authorAssociation }) =>
      body.trim() && TRUSTED.includes(authorAssociation) && state !== 'PENDING' && state !== 'DISMISSED',
  );
  // A bot reviews only where the repository's owner has installed it.
  const onLines = (await github.lineComments(pull)).filter(
    ({ user, author_association: association }) => TRUSTED.includes(association) || user?.type === 'Bot',
  );
  return [
    ...failed.map((check) => ({
      id: [pull.headRefOid, check.name ?? check.context, check.detailsUrl, check.startedAt].join(' '),
      text: () => describeCheck(github, pull, check),
    })),
    ...general.map(({ id, author, body }) => ({
      id,
      text: () => paragraphs(`${author.login} wrote:`, fenced(body)),
    })),
    ...onLines.map(({ id, user, path, line, diff_hunk: hunk, body }) => ({
      id: String(id),
      text: () =>
        paragraphs(
          `On ${line ? `${path}:${line}` : path}, at the end of this:`,
          fenced(lastLines(hunk, 4)),
          `${user?.login ?? 'A reviewer'} wrote:`,
          fenced(body),
        ),
    })),
  ];
}

export async function feedbackMessage(remarks: readonly Remark[]): Promise<string> {
  return paragraphs(
    'Your pull request has feedback. Fix what is right, and say why where you disagree. Do not push: that is done for you.',
    ...(await Promise.all(remarks.map(async ({ text }) => text()))),
  );
}

function resultOf({ conclusion, state }: Check): NonNullable<PullRequest['checks']> {
  const result = conclusion ?? state ?? '';
  if (['', 'PENDING', 'EXPECTED'].includes(result)) return 'pending';
  return ['SUCCESS', 'NEUTRAL', 'SKIPPED'].includes(result) ? 'passing' : 'failing';
}

async function describeCheck(github: GitHub, pull: Details, check: Check): Promise<string> {
  const url = check.detailsUrl ?? check.targetUrl ?? '';
  const heading = `The check "${check.name ?? check.context}" failed. ${url}`;
  const job = /\/actions\/runs\/\d+\/jobs?\/(\d+)/.exec(url)?.[1];
  if (!job) return heading;
  try {
    return paragraphs(heading, 'Its log ended:', fenced(endOfFailure(await github.jobLog(pull, job))));
  } catch (error) {
    if (!(error instanceof FleetError)) throw error;
    return paragraphs(heading, `Its log could not be read. ${error.message}`);
  }
}

/** What follows the last error is the runner's cleaning up. */
function endOfFailure(log: string): string {
  const lines = stripVTControlCharacters(log)
    .replace(/^\uFEFF?\d{4}-\S+Z /gm, '')
    .split('\n');
  const end = lines.findLastIndex((line) => line.startsWith('##[error]')) + 1 || lines.length;
  return lines.slice(0, end).slice(-LOG_LINES).join('\n').slice(-LOG_LENGTH);
}
