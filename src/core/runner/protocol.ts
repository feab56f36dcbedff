import { join } from 'node:path';
import type { Answer, Failure, PermissionLevel, TokenUsage } from '../adapter/contract.ts';
import type { Config, Mission, Ship } from '../config/types.ts';
import type { OpenRequest, Phase } from '../engine/snapshot.ts';
import type { LandingSpec, Verdict } from '../landing/protocol.ts';
import type { FleetLocation } from '../location.ts';
import type { ProcessId } from '../process/platform.ts';
import type { Receipt, RoundSpec } from '../pull-requests/protocol.ts';
import type { Errand, Message, Origin, Work } from '../state/records.ts';

/** What a runner reads from stdin: all that it needs, so that it depends on no engine. */
export type JobOrders = JobSpec & { jobId: string; socket: string; location: FleetLocation };

export type JobSpec = RunSpec | SpareSpec | RemovalSpec | LandingSpec | RoundSpec;

export type Settings = Omit<Config, 'ships' | 'missions'>;

export interface RunSpec {
  kind: 'run';
  worktree: string;
  /** Whether a mission has worked at that path before. */
  isUsedPath: boolean;
  settings: Settings;
  key: string;
  mission: Mission;
  origin: Origin;
  prerequisites: Prerequisite[];
  ship: Ship;
  level: PermissionLevel;
  model?: string;
  /** Whether the run may cost money beyond a subscription. */
  metered: boolean;
  /** Whether the user wants it to run even past the account's quota. */
  anyway: boolean;
  /** Why this ship was chosen. */
  reason: string;
  unattended: boolean;
  errand?: Errand;
  /** Whether all that its branch holds is meant to land. */
  whole: boolean;
  work: Work;
  messages: Message[];
}

export interface Prerequisite {
  id: string;
  /** Both are absent once it is merged, since the target then holds its work. */
  branch?: string;
  tip?: string;
  summary?: string;
}

export interface SpareOrders {
  settings: Settings;
  /** Whether a queued mission will want it. Otherwise it is made at low priority. */
  isUrgent: boolean;
}

export interface SpareSpec extends SpareOrders {
  kind: 'spare';
  worktree: string;
}

export interface RemovalSpec {
  kind: 'removal';
  worktree: string;
  teardown?: string;
  /** The ref that holds the worktree's uncommitted work. */
  savedAs?: string;
  /** Set to have it recycled instead, where that is possible. */
  asSpare?: SpareOrders;
}

/** What a job reports. It is sent to the engine as it changes, and kept in a file for the next engine. */
export interface JobStatus {
  /** Descendants seen so far, which may have dropped the job's marker. */
  processes?: ProcessId[];
  outcome?: Outcome;
  /** Of a batch of merges: by mission id, and the missions whose check is running. */
  verdicts?: Record<string, Verdict>;
  verifying?: string[];
  /** Of a round of pull requests, by the mission's key. */
  receipts?: Record<string, Receipt>;
  /** Of a removal: nothing of the mission is left, and the worktree is becoming a spare. */
  isSpare?: boolean;
  /** The rest is of a run. */
  phase?: Phase;
  activity?: string;
  /** Set once the agent has begun to answer, or has had a moment to. */
  hasStarted?: boolean;
  stalled?: boolean;
  steering?: 'mid-run' | 'after-turn';
  work?: Work;
  usage?: TokenUsage;
  requests?: OpenRequest[];
  /** Ids of the messages that reached the agent. */
  delivered?: string[];
  refusals?: string[];
}

export interface Outcome {
  state: 'done' | 'failed' | 'stopped';
  endedAt: number;
  reason?: string;
  /** Set when the agent's turn was what failed. */
  failure?: Failure;
}

export interface RunnerMethods {
  stop: (params: null) => void;
  /** Messages that it already has are ignored. */
  deliver: (messages: Message[]) => void;
  answer: (params: { requestId: string; answer: Answer; allow?: string }) => void;
}

export interface EngineMethods {
  status: (status: JobStatus) => void;
}

export function jobFile({ stateDir }: FleetLocation, jobId: string, extension: 'json' | 'log'): string {
  return join(stateDir, 'jobs', `${jobId}.${extension}`);
}
