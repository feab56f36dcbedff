import type { PermissionLevel, TokenUsage } from '../adapter/contract.ts';
import type { Mission } from '../config/types.ts';
import type { Parcel, Publication } from '../pull-requests/protocol.ts';
import type { Placement } from '../routing/request.ts';

/** What the journal adds up to. */
export interface FleetState {
  /** By id, in the order in which they were first queued. */
  missions: Map<string, MissionRecord>;
  /** Worktrees that belong to no mission, by path. */
  pool: Map<string, PoolEntry>;
  /** The latest discarded attempt of each mission, for undoing that. */
  discarded: Map<string, MissionRecord>;
  /** The merges that a runner is making now. */
  batch?: Batch;
  /** Whether a mission has started here since the spares were last cleaned away. Only then are spares made. */
  hasRun: boolean;
  /** How long the last new spare took. */
  spareMs?: number;
  /** The paths that missions have worked in, and so a tab or a terminal may still point at. */
  usedWorktrees: Set<string>;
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
  /** Whether it was done when it was taken over. */
  wasDone?: boolean;
  ship?: string;
  level?: PermissionLevel;
  worktree?: string;
  /** Stays once the worktree has gone, since the transcript names its files. */
  lastWorktree?: string;
  /** Whether its worktree held uncommitted work when it was last discarded. */
  hadEdits?: boolean;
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
  /** Set while its runs only bring the user's edits, or the target's work, into a finished branch. */
  errand?: Errand;
  /** Set while it is in the merge queue. */
  landing?: Landing;
  /** The finished missions that conflicted with it when its branch was at `tip`. */
  clashes?: { tip: string; found: Clash[] };
  /** Set for a mission that a command made and no config file lists. It lands only when named. */
  adHoc?: boolean;
  /** The mission that it is one entry for, of several on different ships. */
  raceOf?: string;
  /** When its state last changed. */
  changedAt: number;
  mergeCommit?: string;
  publication?: Publication;
  /** The ids of the failed checks and review comments that its agent has been sent. */
  sentFeedback?: string[];
}

/** `commit` merges nothing in, and with `update-by-hand` a conflict is left for the user. */
export type Errand = 'commit' | 'update' | 'update-by-hand';

export interface Landing {
  /** Only the user may merge some changes. */
  by: 'user' | 'auto';
  squash: boolean;
  /** How often it has had to try again. */
  mends: number;
  /** In `pr` mode: `Work.updateTurns` when the user asked for the merge. */
  reviewedTurns?: number;
  /** Why it will not land until the user acts. */
  blocked?: string;
}

export interface Batch {
  job: JobRef;
  target: string;
  ids: string[];
  /** Set for a round of pull requests: what is to be done for each of `ids`. */
  tasks?: Pick<Parcel, 'task' | 'situation'>[];
}

export interface Clash {
  id: string;
  tip: string;
  files: string[];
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
  /** The files that conflict in the merge that is under way. */
  conflicts?: string[];
  /** Whether the user has been asked to resolve them. */
  isLeftToUser?: boolean;
  base?: string;
  /** The base once `toMerge` is in, if that is not the result itself. */
  nextBase?: string;
  /** The branch's tip when it was last done. */
  tip?: string;
  /** The files that it had changed by then, or the first of very many. */
  files?: string[];
  /** The tip of each prerequisite that the base holds. */
  builtOn?: Record<string, string>;
  /** Whether an agent has been given the brief. */
  briefed?: boolean;
  /** A conversation stays with its account. */
  conversation?: { id: string; account: string };
  /** How many turns its agent has taken while the finished branch was brought up to date. */
  updateTurns?: number;
  summary?: string;
  verified?: boolean;
  /** Set when the adapter cannot tell success from failure, so that only a person may merge the work. */
  unconfirmed?: boolean;
  /** Globs of the files that its agent runs at start. */
  startupFiles?: readonly string[];
  /** Things that the user should know about its worktree. */
  warnings?: string[];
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

/**
 * `savedAs` is the ref that holds what was uncommitted in it. A removal that `recycles` may end in a spare,
 * and `setup` is the command that a spare gets.
 */
export type PoolEntry =
  | {
      state: 'preparing' | 'removing';
      job: JobRef;
      savedAs?: string;
      recycles?: boolean;
      setup?: string;
      since?: number;
    }
  | { state: 'ready' }
  /** It could not be removed without a risk to something in it. One that `isDue` is tried again. */
  | { state: 'kept'; reason: string; savedAs?: string; isDue?: boolean };

export function pendingMessages(record: MissionRecord): Message[] {
  return record.messages.filter(({ delivered }) => !delivered);
}

export function isFinished(record: MissionRecord | undefined): boolean {
  return record?.state === 'done' || record?.state === 'merged';
}

/** Whether a runner or a terminal is at work on it. */
export function isBusy(record: MissionRecord | undefined): boolean {
  return record?.state === 'running' || record?.state === 'manual';
}

/** Whether it is in the merge queue, and not held back there until the user acts. */
export function isMerging(record: MissionRecord): record is MissionRecord & { landing: Landing } {
  return record.landing !== undefined && !record.landing.blocked;
}

export function targetOf({ origin }: MissionRecord): string | undefined {
  return 'target' in origin ? origin.target : undefined;
}

/** Whether its base holds work that is meant to land with it: a continued branch's, or another target's. */
export function landsWhole(record: MissionRecord, missions: ReadonlyMap<string, MissionRecord>): boolean {
  const prerequisites = record.mission.depends.flatMap((id) => missions.get(id) ?? []);
  return !record.work.ownsBranch || prerequisites.some((it) => targetOf(it) !== targetOf(record));
}

export function isActive({ state }: MissionRecord): boolean {
  return state === 'queued' || state === 'running' || state === 'manual';
}

/** The ids of the missions that have an entry in a race. */
export function racedMissions(missions: ReadonlyMap<string, MissionRecord>): Set<string> {
  return new Set([...missions.values()].flatMap(({ raceOf, state }) => (state !== 'merged' && raceOf) || []));
}
