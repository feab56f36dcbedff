import type { TokenUsage } from '../../core/adapter/contract.ts';
import type { MissionState, MissionView, Phase } from '../../core/engine/snapshot.ts';
import { describeRequest, firstLine, formatDuration, formatTokens } from '../../core/format.ts';

/** A codicon's name, and the id of a theme colour. */
export interface Icon {
  icon: string;
  color?: string;
}

export interface Look extends Icon {
  label: string;
}

export const WARNING = 'list.warningForeground';
export const ERROR = 'list.errorForeground';
export const SUCCESS = 'testing.iconPassed';
const ACTIVE = 'charts.blue';
const QUIET = 'descriptionForeground';

export const STATE_LOOKS: Record<MissionState, Look> = {
  idle: { label: 'Not started', icon: 'circle-large-outline', color: QUIET },
  queued: { label: 'Queued', icon: 'clock', color: QUIET },
  running: { label: 'Working', icon: 'loading~spin', color: ACTIVE },
  'needs-input': { label: 'Needs you', icon: 'bell-dot', color: WARNING },
  stopped: { label: 'Stopped', icon: 'stop-circle', color: QUIET },
  failed: { label: 'Failed', icon: 'error', color: ERROR },
  done: { label: 'Done', icon: 'pass', color: SUCCESS },
  merged: { label: 'Merged', icon: 'git-merge', color: 'charts.purple' },
};

const PHASE_LOOKS: Record<Phase, Partial<Look>> = {
  setup: { label: 'Setting up' },
  agent: {},
  commit: { label: 'Committing' },
  verify: { label: 'Verifying' },
  stopping: { label: 'Stopping' },
  manual: { label: 'Taken over', icon: 'terminal' },
};

export function lookOf({ state, phase, blocked, verified }: MissionView): Look {
  const look = STATE_LOOKS[state];
  if (state === 'running' && phase) return { ...look, ...PHASE_LOOKS[phase] };
  if (state === 'queued' && blocked) return { label: 'Blocked', icon: 'circle-slash', color: WARNING };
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
      return firstLine(mission.brief, 120);
    case 'running':
      return (mission.phase === 'agent' && mission.activity) || label;
    case 'queued':
    case 'failed':
      return firstLine(mission.reason ?? label, 120);
    default:
      return label;
  }
}

export function needsUser({ state }: MissionView): boolean {
  return state === 'needs-input' || state === 'failed';
}

export function elapsedOf({ elapsedMs = 0, runningSince }: MissionView, now: number): string | undefined {
  const total = elapsedMs + (runningSince === undefined ? 0 : Math.max(0, now - runningSince));
  return total > 0 ? formatDuration(total) : undefined;
}

export function tokensOf(usage: TokenUsage = {}): string | undefined {
  const total = usage.totalTokens ?? (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);
  return total > 0 ? `${formatTokens(total)} tokens` : undefined;
}

export function describeUsage(usage: TokenUsage = {}): string {
  const { inputTokens, cachedInputTokens, outputTokens, costUsd } = usage;
  return joinFacts(
    inputTokens && `${formatTokens(inputTokens)} in`,
    cachedInputTokens && `${formatTokens(cachedInputTokens)} of them cached`,
    outputTokens && `${formatTokens(outputTokens)} out`,
    costUsd && `$${costUsd.toFixed(2)}`,
  );
}

/** Joins the facts that there are. */
export function joinFacts(...facts: (string | false | 0 | undefined)[]): string {
  return facts.filter(Boolean).join(' · ');
}
