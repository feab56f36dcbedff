import type { TokenUsage } from '../../core/adapter/contract.ts';
import { countTokens } from '../../core/adapter/usage.ts';
import {
  timeSpent,
  type MissionState,
  type MissionView,
  type Phase,
  type PullRequestView,
} from '../../core/engine/snapshot.ts';
import { describeRequest, firstLine, formatDuration, formatTokens, listSome } from '../../core/format.ts';

/** A codicon's name, and the id of a theme colour. */
export interface Icon {
  icon: string;
  color?: string;
}

export interface Look extends Icon {
  label: string;
}

// The list's own warning and error colours are unset in the high-contrast themes.
export const WARNING = 'problemsWarningIcon.foreground';
export const ERROR = 'problemsErrorIcon.foreground';
export const SUCCESS = 'testing.iconPassed';
const ACTIVE = 'charts.blue';
const MERGED = 'charts.purple';
const QUIET = 'descriptionForeground';

export const STATE_LOOKS: Record<MissionState, Look> = {
  idle: { label: 'Not started', icon: 'circle-large-outline', color: QUIET },
  queued: { label: 'Queued', icon: 'clock', color: QUIET },
  running: { label: 'Working', icon: 'loading~spin', color: ACTIVE },
  'needs-input': { label: 'Needs you', icon: 'bell-dot', color: WARNING },
  stopped: { label: 'Stopped', icon: 'stop-circle', color: QUIET },
  failed: { label: 'Failed', icon: 'error', color: ERROR },
  done: { label: 'Done', icon: 'pass', color: SUCCESS },
  merged: { label: 'Merged', icon: 'git-merge', color: MERGED },
};

const PHASE_LOOKS: Record<Phase, Partial<Look>> = {
  setup: { label: 'Setting up' },
  agent: {},
  commit: { label: 'Committing' },
  verify: { label: 'Verifying' },
  stopping: { label: 'Stopping' },
  manual: { label: 'Taken over', icon: 'terminal' },
};

// A push for a pull request also waits or is blocked, so these do not speak of a merge. The reason tells which.
const LANDING_LOOKS: Record<NonNullable<MissionView['landing']>, Look> = {
  queued: { label: 'Pending', icon: 'clock', color: QUIET },
  verifying: { label: 'Merging', icon: 'loading~spin', color: MERGED },
  blocked: { label: 'Blocked', icon: 'circle-slash', color: WARNING },
};

const CHECKS_COLORS = { pending: ACTIVE, passing: SUCCESS, failing: ERROR };

function pullRequestLook({ number, state, checks }: PullRequestView): Look {
  if (state !== 'open')
    return { label: `#${number} ${state}`, icon: 'git-pull-request-closed', color: QUIET };
  const label = checks ? `#${number}, checks ${checks}` : `#${number} open`;
  return { label, icon: 'git-pull-request', color: CHECKS_COLORS[checks ?? 'passing'] };
}

export function describePullRequest({ pullRequest }: MissionView): string | undefined {
  return pullRequest && pullRequestLook(pullRequest).label;
}

export function lookOf(mission: MissionView): Look {
  const { state, phase, blocked, verified, landing, pullRequest, conflicts, target } = mission;
  const look = STATE_LOOKS[state];
  if (state === 'running' && phase) return { ...look, ...PHASE_LOOKS[phase] };
  if (state === 'queued' && blocked) return { label: 'Blocked', icon: 'circle-slash', color: WARNING };
  if (state === 'stopped' && conflicts) return { label: 'Conflicts', icon: 'warning', color: WARNING };
  if (state === 'merged' && target) return { ...look, label: `Merged into ${target}` };
  if (state === 'done' && landing) return LANDING_LOOKS[landing];
  if (clashOf(mission)) return { label: 'Done, will conflict', icon: 'warning', color: WARNING };
  if (state === 'done' && pullRequest) return pullRequestLook(pullRequest);
  if (state === 'done' && !verified) return { ...look, label: 'Done, unverified' };
  return look;
}

/** What the mission is doing, asking or waiting for, on one line. */
export function statusOf(mission: MissionView): string {
  const { label } = lookOf(mission);
  const request = mission.requests?.[0]?.request;
  if (request) return firstLine(describeRequest(request).replaceAll('\n', ' ⏎ '), 300);
  switch (mission.state) {
    case 'idle':
      return firstLine(mission.reason ?? mission.brief, 120);
    case 'running':
      return (mission.phase === 'agent' && mission.activity) || label;
    case 'stopped':
      return mission.conflicts ? `Conflicts in ${listSome(mission.conflicts, 3)}` : label;
    case 'done': {
      const why = mission.reason ?? (mission.landing === 'queued' && 'In the merge queue');
      return firstLine(clashOf(mission) ?? joinFacts(label, mission.landing && why), 160);
    }
    case 'queued':
    case 'failed':
      return firstLine(mission.reason ?? label, 120);
    default:
      return label;
  }
}

/** The warning that a mission which is done, and at rest, conflicts with another. */
export function clashOf({ state, landing, clashes }: MissionView): string | undefined {
  return state === 'done' && !landing ? clashes?.[0] : undefined;
}

export function needsUser({ state, landing, conflicts }: MissionView): boolean {
  if (state === 'done') return landing === 'blocked';
  if (state === 'stopped') return conflicts !== undefined;
  return state === 'needs-input' || state === 'failed';
}

export function elapsedOf(mission: MissionView, now: number): string | undefined {
  const total = timeSpent(mission, now);
  return total > 0 ? formatDuration(total) : undefined;
}

export function tokensOf(usage: TokenUsage = {}): string | undefined {
  const total = countTokens(usage);
  return total > 0 ? `${formatTokens(total)} tokens` : undefined;
}

export function costOf({ costUsd }: TokenUsage): string | undefined {
  if (!costUsd) return undefined;
  return costUsd < 0.01 ? '<$0.01' : `$${costUsd.toFixed(2)}`;
}

export function describeUsage(usage: TokenUsage = {}): string {
  const { inputTokens, cachedInputTokens, outputTokens } = usage;
  return joinFacts(
    inputTokens && `${formatTokens(inputTokens)} in`,
    cachedInputTokens && `${formatTokens(cachedInputTokens)} of them cached`,
    outputTokens && `${formatTokens(outputTokens)} out`,
    costOf(usage),
  );
}

/** Joins the facts that there are. */
export function joinFacts(...facts: (string | false | 0 | undefined)[]): string {
  return facts.filter(Boolean).join(' · ');
}
