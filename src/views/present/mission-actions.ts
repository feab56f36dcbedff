import type { AgentRequest } from '../../core/adapter/contract.ts';
import { isUnderWay, type MissionView, type OpenRequest } from '../../core/engine/snapshot.ts';

/** Names a mission in a command's argument. */
export interface MissionRef {
  /** Its fleet's folder. */
  folder: string;
  id: string;
  /** The request that the user was shown, so that an answer never goes to a later one. */
  requestId?: string;
}

/** When each `fleet.*` command on a mission is on offer: in the tree, the panel, CodeLens and quick picks. */
export const OFFERED = {
  open: () => true,
  run: (mission) => mission.state === 'idle' && !mission.raced,
  runUnattended: ({ state }) => state === 'idle' || state === 'stopped' || state === 'failed',
  steer: (mission) => isLive(mission) && mission.phase !== 'manual',
  resume: ({ state }) => state === 'stopped' || state === 'failed' || state === 'done',
  stop: (mission) => (isLive(mission) && mission.phase !== 'stopping') || isMerging(mission),
  approve: (mission) => oldestRequest(mission)?.kind === 'approval',
  alwaysAllow: (mission) => commandOf(oldestRequest(mission)) !== undefined,
  answer: (mission) => oldestRequest(mission)?.kind === 'question',
  deny: (mission) => oldestRequest(mission) !== undefined,
  openTerminal: ({ worktree }) => worktree !== undefined,
  openWindow: ({ worktree }) => worktree !== undefined,
  takeOver: ({ worktree, conversationId, phase }) =>
    Boolean(worktree && conversationId) && phase !== 'manual',
  handBack: ({ phase }) => phase === 'manual',
  explainRouting: (mission) =>
    isUnfinished(mission) && mission.state !== 'running' && mission.state !== 'needs-input',
  moveToShip: (mission) => isUnfinished(mission) && mission.phase !== 'manual',
  runAnyway: ({ waitsForQuota }) => waitsForQuota !== undefined,
  race: (mission) => mission.state === 'idle' && !mission.raced,
  compare: (mission) => mission.raceOf !== undefined || Boolean(mission.raced),
  keep: (mission) => mission.raceOf !== undefined && !isLive(mission) && mission.state !== 'merged',
  discard: (mission) => !isLive(mission) && mission.state !== 'idle' && mission.state !== 'merged',
  review: ({ base }) => base !== undefined,
  sendComments: ({ base, state }) => base !== undefined && state !== 'merged',
  merge: isMergeable,
  update: (mission) => isMergeable(mission) && !mission.conflicts,
  resolve: (mission) => (mission.conflicts ? !isLive(mission) : isMergeable(mission)),
  openPullRequest: ({ pullRequest }) => pullRequest !== undefined,
  sendFeedback: ({ pullRequest }) => pullRequest?.state === 'open' && Boolean(pullRequest.feedback),
} satisfies Record<string, (mission: MissionView) => boolean>;

export type MissionAction = keyof typeof OFFERED;

/** `unsent` counts its line comments. One that `awaitsPrerequisite` cannot take in its target yet. */
export function actionsOf(
  mission: MissionView,
  unsent: number,
  awaitsPrerequisite: boolean,
): MissionAction[] {
  const withheld: Partial<Record<MissionAction, boolean>> = {
    sendComments: unsent === 0,
    update: awaitsPrerequisite,
    resolve: awaitsPrerequisite && !mission.conflicts,
  };
  return (Object.keys(OFFERED) as MissionAction[]).filter(
    (action) => OFFERED[action](mission) && !withheld[action],
  );
}

/** Whether it is done, and on its way to its target. */
export function isMerging(mission: MissionView): boolean {
  return mission.state === 'done' && isUnderWay(mission);
}

function isUnfinished(mission: MissionView): boolean {
  return mission.state !== 'done' && mission.state !== 'merged' && !mission.raced;
}

function isMergeable(mission: MissionView): boolean {
  return mission.state === 'done' && !isMerging(mission);
}

export function isLive({ state }: MissionView): boolean {
  return state === 'queued' || state === 'running' || state === 'needs-input';
}

export function commandOf(request: AgentRequest | undefined): string | undefined {
  return request?.kind === 'approval' ? request.command : undefined;
}

function oldestRequest({ requests }: { requests?: OpenRequest[] }): AgentRequest | undefined {
  return requests?.[0]?.request;
}
