import type { PermissionLevel, TokenUsage } from '../adapter/contract.ts';
import type { Mission } from '../config/types.ts';
import type { Placement } from '../routing/passenger.ts';

/** What the journal adds up to. */
export interface FleetState {
  /** By id, in the order in which they were first queued. */
  missions: Map<string, MissionRecord>;
  /** Worktrees that belong to no mission, by path. */
  pool: Map<string, PoolEntry>;
  /** Whether any mission has ever started here. Spares are made only after that. */
  hasRun: boolean;
  spending: Spending[];
}

export interface MissionRecord {
  /** Names this attempt's transcript and refs. An edited brief makes a new attempt. */
  key: string;
  /** As it was when last queued. */
  mission: Mission;
  origin: Origin;
  state: 'queued' | 'running' | 'manual' | 'stopped' | 'failed' | 'done' | 'merged';
  reason?: string;
  unattended: boolean;
  run?: ActiveRun;
  /** Marks the processes of a take-over. */
  takeoverId?: string;
  ship?: string;
  level?: PermissionLevel;
  worktree?: string;
  work: Work;
  messages: Message[];
  usage: TokenUsage;
  elapsedMs: number;
  refusals: string[];
  /** How many runs in a row went back to the queue, for each cause. */
  setbacks: Partial<Record<Setback, number>>;
  /** It stays in the queue until then. */
  retryAt?: number;
  placement?: Placement;
}

export type Setback = 'died' | 'overloaded' | 'limit';

/** What one run used. */
export interface Spending {
  at: number;
  mission: string;
  ship: string;
  usage: TokenUsage;
}

/** Where a mission starts from: its target branch or, queued on a detached HEAD, that commit. */
export type Origin = { target: string } | { commit: string };

/** What a mission's runs have established so far. Each run takes it and hands it back. */
export interface Work {
  branch?: string;
  /** Whether Fleet made the branch, and so may delete it. */
  ownsBranch?: boolean;
  /** Commits that have yet to be merged into the branch. */
  toMerge?: string[];
  base?: string;
  /** The branch's tip when it was last done. */
  tip?: string;
  /** The tip of each prerequisite that the base holds. */
  builtOn?: Record<string, string>;
  /** Whether an agent has been given the brief. */
  briefed?: boolean;
  /** A conversation stays with its account. */
  conversation?: { id: string; account: string };
  summary?: string;
  verified?: boolean;
  /** Set when the adapter cannot tell success from failure, so that only a person may merge the work. */
  unconfirmed?: boolean;
  /** A digest of the changes to agents' start-up files that the user has approved. */
  approvedStartup?: string;
}

export interface Message {
  id: string;
  text: string;
  delivered?: boolean;
}

/** A detached runner process. */
export interface JobRef {
  id: string;
  pid: number;
  socket: string;
}

export interface ActiveRun {
  job: JobRef;
  startedAt: number;
  stopping?: boolean;
}

/** `savedAs` is the ref that holds what was uncommitted in it. */
export type PoolEntry =
  | { state: 'preparing' | 'removing'; job: JobRef; savedAs?: string }
  | { state: 'ready' }
  /** It could not be removed without a risk to something in it. */
  | { state: 'kept'; reason: string; savedAs?: string };

export function pendingMessages(record: MissionRecord): Message[] {
  return record.messages.filter(({ delivered }) => !delivered);
}

export function isFinished(record: MissionRecord | undefined): boolean {
  return record?.state === 'done' || record?.state === 'merged';
}

export function isActive({ state }: MissionRecord): boolean {
  return state === 'queued' || state === 'running' || state === 'manual';
}

export function addUsage(sum: TokenUsage, more: TokenUsage = {}): TokenUsage {
  const total = { ...sum };
  for (const key of ['inputTokens', 'outputTokens', 'cachedInputTokens', 'totalTokens', 'costUsd'] as const) {
    if (more[key] !== undefined) total[key] = (total[key] ?? 0) + more[key];
  }
  return total;
}
