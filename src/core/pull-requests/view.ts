import type { MissionView } from '../engine/snapshot.ts';
import type { MissionRecord } from '../state/records.ts';
import type { Standing } from './standing.ts';

/** Adds the pull request to a mission's view. There is a `standing` only in `pr` mode. */
export function withPullRequest(view: MissionView, record: MissionRecord, standing?: Standing): MissionView {
  const { pullRequest, silence } = record.publication ?? {};
  const unsent = pullRequest?.feedback.filter((id) => !record.sentFeedback?.includes(id)).length;
  return {
    ...view,
    pullRequest: pullRequest && { ...pullRequest, feedback: unsent || undefined },
    ...(standing &&
      silence && { warnings: [...(view.warnings ?? []), `Its pull request could not be read. ${silence}`] }),
    ...(standing &&
      record.state === 'done' &&
      view.landing !== 'blocked' &&
      progress(view, record, standing)),
  };
}

function progress(
  view: MissionView,
  { publication }: MissionRecord,
  { isDue, isWithdrawn, obstacle }: Standing,
): Partial<MissionView> {
  if (isWithdrawn)
    return { landing: 'blocked', reason: 'Its push was stopped. Update it, or run "fleet pr".' };
  if (obstacle && (isDue || view.landing))
    return { landing: obstacle.blocked ? 'blocked' : 'queued', reason: obstacle.reason };
  if (isDue) return { landing: 'queued', reason: 'Pushing it for its pull request' };
  if (!view.landing) return publication?.refusal ? { landing: 'blocked', reason: publication.refusal } : {};
  if (publication?.silence) return { reason: `Waits for GitHub. ${publication.silence}` };
  const checks = publication?.pullRequest?.checks;
  return { reason: view.reason ?? (checks === 'pending' ? 'Waits for its checks' : 'Waits for GitHub') };
}
