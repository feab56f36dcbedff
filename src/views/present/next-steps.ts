import type { MissionView } from '../../core/engine/snapshot.ts';
import { isLive, type MissionAction, OFFERED } from './mission-actions.ts';

/** What to offer for a mission that is at rest, the likeliest step first. */
export function nextSteps(mission: MissionView, unsent: number): [MissionAction, title: string][] {
  const { state, landing, conflicts, pullRequest, target = 'Target' } = mission;
  const isBlocked = landing === 'blocked';
  const steps: [MissionAction, string, wanted: boolean][] = [
    ['resolve', 'Open Merge Editor', conflicts !== undefined],
    ['sendComments', `Send ${unsent} ${unsent === 1 ? 'Comment' : 'Comments'}`, unsent > 0],
    ['sendFeedback', 'Send Feedback to Agent', true],
    ['review', 'Review', !isLive(mission) && !conflicts && !isBlocked && state !== 'merged'],
    ['merge', isBlocked ? 'Merge Again' : 'Merge', true],
    ['update', `Update from ${target}`, isBlocked],
    ['openPullRequest', `Open Pull Request #${pullRequest?.number}`, true],
  ];
  return steps
    .filter(([action, , wanted]) => wanted && OFFERED[action](mission))
    .map(([action, title]) => [action, title]);
}
