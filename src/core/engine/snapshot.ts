import type {
  AdapterCapabilities,
  AgentRequest,
  AuthStatus,
  ModelInfo,
  PermissionLevel,
  TokenUsage,
} from '../adapter/contract.ts';
import type { Problem } from '../config/types.ts';

/** All that a window or a command shows of one fleet, as plain data. */
export interface FleetSnapshot {
  /** Why the engine cannot go on for now, such as a full disk. It tries again by itself. */
  fault?: string;
  /** Of the files as they are on disk. With an error among them, the last good config is in force. */
  problems: Problem[];
  /** How the shared file widens what agents may do. It takes effect after `acceptConfig`. */
  unacceptedChanges: string[];
  ships: ShipView[];
  accounts: AccountView[];
  missions: MissionView[];
}

export interface ShipView {
  id: string;
  adapter: string;
  account?: string;
  model?: string;
  permissions: PermissionLevel;
  slots: number;
  /** Why it cannot take a mission, and what to do about it. */
  problem?: string;
  /** Whether signing in would mend the problem. */
  signedOut?: boolean;
  /** The rest is known once the ship has been probed. */
  auth?: AuthStatus;
  models?: ModelInfo[];
  capabilities?: AdapterCapabilities;
  /** The levels that its adapter enforces. */
  levels?: readonly PermissionLevel[];
  /** Something to know although it can work, such as a level that is not enforced. */
  notice?: string;
  /** The percentage that it may still use in its tightest window. Absent when unknown. */
  headroom?: number;
  out?: Outage;
}

/** One login, which ships may share. */
export interface AccountView {
  adapter: string;
  /** Absent for the ambient login. */
  label?: string;
  ships: string[];
  problem?: string;
  /** Whether signing in would mend the problem. */
  signedOut?: boolean;
  auth?: AuthStatus;
  models?: ModelInfo[];
  /** Absent when unknown. */
  billing?: 'subscription' | 'metered' | 'free';
  /** When the windows were read. Absent when the quota is unknown. */
  readAt?: number;
  windows: WindowView[];
  out?: Outage;
}

/** Times are in milliseconds since the epoch. */
export interface WindowView {
  label: string;
  model?: string;
  /** Absent when the window has reset since it was read. */
  usedPercent?: number;
  resetAt?: number;
  /** When it runs out at the recent pace, if that is before its reset. */
  outAt?: number;
  history: (readonly [at: number, usedPercent: number])[];
}

/** No mission starts on it until then. */
export interface Outage {
  until: number;
  reason: string;
}

export type MissionState =
  'idle' | 'queued' | 'running' | 'needs-input' | 'stopped' | 'failed' | 'done' | 'merged';

export type Phase = 'setup' | 'agent' | 'commit' | 'verify' | 'stopping' | 'manual';

export interface MissionView {
  id: string;
  brief: string;
  depends: string[];
  state: MissionState;
  phase?: Phase;
  /** Why it waits or failed, or why it was placed where it runs. */
  reason?: string;
  /** Queued, but it will not start until the user acts, as when a prerequisite failed. */
  blocked?: boolean;
  /** Queued until this time, because every account that could take it is out of quota. */
  waitsForQuota?: number;
  /** What the agent is doing now, on one line. */
  activity?: string;
  /** The ship that runs it, or ran it last. */
  ship?: string;
  branch?: string;
  /** The branch that it lands on. */
  target?: string;
  /** Where it is in the merge queue. For one that waits or is `blocked`, `reason` says why. */
  landing?: 'queued' | 'verifying' | 'blocked';
  pullRequest?: PullRequestView;
  /** The files that conflict in the merge that is open in its worktree. */
  conflicts?: string[];
  /** The branch's tip when it was last done. */
  tip?: string;
  /** It has entries in a race, and waits for one to be kept. */
  raced?: boolean;
  raceOf?: string;
  /** It is idle, and its discarded work can be brought back. */
  discarded?: boolean;
  /** It makes a plan, and no file lists it. */
  planner?: boolean;
  /** The commit that it started from. */
  base?: string;
  worktree?: string;
  /** Where the agent works: the worktree, or the fleet's subfolder of it. */
  cwd?: string;
  /** The same, or where it last worked if the worktree has gone. */
  workedIn?: string;
  conversationId?: string;
  /** The agent's last words. */
  summary?: string;
  /** For a mission that is done: whether a verify command passed, as against none being set. */
  verified?: boolean;
  usage?: TokenUsage;
  /** Time spent in runs that have ended. Add the time since `runningSince` for the whole. */
  elapsedMs?: number;
  runningSince?: number;
  /** When a message sent now would reach the working agent. */
  steering?: 'mid-run' | 'after-turn';
  requests?: OpenRequest[];
  /** Messages that the agent has not received yet. */
  pendingMessages?: string[];
  /** What was refused in its last run because nobody was attending. */
  refusals?: string[];
  /** Things to know, such as a prerequisite that has been revised since. */
  warnings?: string[];
  /** Those of the warnings that say it conflicts with another finished mission. */
  clashes?: string[];
  /** The file that `readTranscript` and `followTranscript` take. It may not exist yet. */
  transcript?: string;
}

export interface PullRequestView {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  /** Absent when it has none. */
  checks?: 'pending' | 'passing' | 'failing';
  /** How many failed checks and review comments have not been sent to the agent. */
  feedback?: number;
}

export interface OpenRequest {
  id: string;
  request: AgentRequest;
}

/** Whether the mission is under way, or will start or land without the user's help. */
export function isUnderWay({ state, blocked, landing }: MissionView): boolean {
  if (state === 'done') return landing === 'queued' || landing === 'verifying';
  return state === 'running' || state === 'needs-input' || (state === 'queued' && !blocked);
}

/** Whether a mission that is no longer under way got as far as it was meant to. */
export function hasSucceeded({ state, landing }: MissionView): boolean {
  return state === 'merged' || (state === 'done' && !landing);
}

/** The time spent in its runs, with the one under way. */
export function timeSpent({ elapsedMs = 0, runningSince }: MissionView, now = Date.now()): number {
  return elapsedMs + (runningSince === undefined ? 0 : Math.max(0, now - runningSince));
}
