import { referencedValues } from '../adapter/account.ts';
import { commitMessage } from '../runner/commit.ts';
import type { Job } from '../runner/job.ts';
import { fenced, paragraphs } from '../runner/prompts.ts';
import { missionTrailer } from '../state/brief.ts';
import { noteCopiedSecrets } from '../worktrees/include.ts';
import type { Description } from './github.ts';
import type { Parcel } from './protocol.ts';

/** GitHub takes a body of up to 65,536 characters. */
const BRIEF_LENGTH = 20_000;

/** The title and body of a mission's pull request: what its agent reported, and what it was asked. */
export function describeMission({ mission, work, worktree, ship }: Parcel, job: Job): Description {
  const { secrets } = job;
  if (worktree) noteCopiedSecrets(job, worktree);
  if (ship) {
    secrets.addCredentialsIn(ship.env);
    secrets.add(...referencedValues(ship));
  }
  // Masked before it is cut, since half a secret would not be recognised.
  const brief = secrets.mask(mission.brief);
  const [title = '', ...report] = commitMessage(mission, secrets.mask(work.summary?.trim() || brief))
    .split('\n')
    .slice(0, -1);
  const summary = report.join('\n').trim();
  const body = paragraphs(
    // As Markdown, it could close an issue, mention people or load an image.
    summary && fenced(summary),
    '### Brief',
    fenced(brief.slice(0, BRIEF_LENGTH)),
    work.verified ? "It passed the project's verify command." : 'No verify command was run on it.',
    missionTrailer(mission),
  );
  return { title, body };
}
