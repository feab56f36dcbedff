import type { MissionView } from '../../core/engine/snapshot.ts';
import { isLive, type MissionAction } from './mission-actions.ts';

export type Step = [MissionAction, title: string];

/** What to offer for a mission that is at rest, the likeliest step first. */
export function nextSteps(mission: MissionView, offered: MissionAction[], unsent: number): Step[] {
  const { state, landing, conflicts, pullRequest, target = 'Target' } = mission;
  const isBlocked = landing === 'blocked';
  const steps: [MissionAction, string, wanted: boolean][] = [
    ['moveToShip', 'Move to Ship', mission.waitsForQuota !== undefined],
    ['runAnyway', 'Run Anyway', true],
    ['resolve', 'Open Merge Editor', conflicts !== undefined],
    ['sendComments', `Send ${unsent} ${unsent === 1 ? 'Comment' : 'Comments'}`, true],
    ['sendFeedback', 'Send Feedback to Agent', true],
    ['review', 'Review', !isLive(mission) && !conflicts && !isBlocked && state !== 'merged'],
    ['merge', 'Merge', true],
    ['update', `Update from ${target}`, isBlocked],
    ['openPullRequest', `Open Pull Request #${pullRequest?.number}`, true],
  ];
  return steps
    .filter(([action, , wanted]) => wanted && offered.includes(action))
    .map(([action, title]) => [action, title]);
}
