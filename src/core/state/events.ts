import type { PermissionLevel, TokenUsage } from '../adapter/contract.ts';
import { sumUsage } from '../adapter/usage.ts';
import type { Mission } from '../config/types.ts';
import type { Placement } from '../routing/request.ts';
import {
  type Batch,
  type Errand,
  type FleetState,
  type JobRef,
  type Landing,
  type Message,
  type MissionRecord,
  type Origin,
  type PoolEntry,
  type Setback,
  type Work,
} from './records.ts';

/** One line of the journal. Stored by users, so a change to what a line means needs a new format version. */
export type JournalEvent =
  | Queued
  | { type: 'pool'; worktree: string; entry?: PoolEntry }
  | { type: 'batch'; batch?: Batch }
  /** `ref` holds all of the work, and `branchTip` is what of it was committed. */
  | { type: 'discarded'; id: string; ref?: string; branchTip?: string; hadEdits?: boolean }
  | { type: 'restored'; id: string }
  /** The record as it was found beside a worktree, after the journal was damaged. */
  | { type: 'recovered'; record: MissionRecord }
  /** The entry `id` of a race has become `mission`. */
  | { type: 'kept'; id: string; mission: Mission; branch?: string }
  | { type: 'spares-cleaned' }
  | ({ id: string } & MissionEvent);

type MissionEvent =
  | { type: 'message'; message: Message }
  | { type: 'worktree-lost' }
  | {
      type: 'run-started';
      job: JobRef;
      ship: string;
      level: PermissionLevel;
      worktree: string;
      reason: string;
    }
  | { type: 'stop-requested' }
  | RunEnded
  /** It left the queue, or a take-over, without a run. */
  | { type: 'halted'; state: 'stopped' | 'failed'; reason?: string }
  | { type: 'taken-over'; takeoverId: string }
  /** Without a landing, it left the merge queue. */
  | { type: 'landing'; landing?: Landing }
  /** `tip` is the mission's own last commit, where edits made by hand have moved it. */
  | { type: 'merged'; commit: string; tip?: string; savedAs?: string }
  | { type: 'published'; publication: MissionRecord['publication'] }
  | { type: 'feedback-sent'; ids: string[] }
  | { type: 'compared'; clashes: MissionRecord['clashes'] };

export interface Queued {
  type: 'queued';
  key: string;
  mission: Mission;
  origin: Origin;
  unattended: boolean;
  placement?: Placement;
  errand?: Errand;
  landing?: Landing;
  adHoc?: boolean;
  raceOf?: string;
}

export interface RunEnded {
  type: 'run-ended';
  state: 'done' | 'failed' | 'stopped' | 'queued';
  reason?: string;
  setback?: Setback;
  retryAt?: number;
  work: Work;
  usage: TokenUsage;
  elapsedMs: number;
  /** Ids of the messages that reached the agent. */
  delivered: string[];
  refusals: string[];
}

export type Dated<Event> = Event & { at: number };

const LASTING_RUN_MS = 5 * 60_000;

export function emptyState(): FleetState {
  return {
    missions: new Map(),
    pool: new Map(),
    discarded: new Map(),
    hasRun: false,
    usedWorktrees: new Set(),
    spending: [],
  };
}

export function applyEvent(state: FleetState, event: Dated<JournalEvent>): void {
  switch (event.type) {
    case 'queued':
      state.missions.set(
        event.mission.id,
        queuedRecord(event, state.missions.get(event.mission.id), event.at),
      );
      return;
    case 'pool': {
      const { worktree, entry, at } = event;
      const before = state.pool.get(worktree);
      if (before?.state === 'preparing') state.spareMs = at - (before.since ?? at);
      if (entry) state.pool.set(worktree, 'job' in entry ? { ...entry, since: at } : entry);
      else state.pool.delete(worktree);
      return;
    }
    case 'recovered':
      state.missions.set(event.record.mission.id, event.record);
      if (event.record.worktree) state.pool.delete(event.record.worktree);
      return;
    case 'batch':
      state.batch = event.batch;
      return;
    case 'discarded': {
      const record = state.missions.get(event.id);
      leaveToPool(state, record, event.ref);
      const work = { ...record?.work, tip: event.branchTip };
      if (record && event.ref)
        state.discarded.set(event.id, {
          ...record,
          work,
          worktree: undefined,
          hadEdits: event.hadEdits,
          changedAt: event.at,
        });
      state.missions.delete(event.id);
      return;
    }
    case 'restored': {
      const record = state.discarded.get(event.id);
      if (record) state.missions.set(event.id, { ...record, changedAt: event.at });
      state.discarded.delete(event.id);
      return;
    }
    case 'kept': {
      const { id, mission, branch, at: changedAt } = event;
      const entry = state.missions.get(id);
      const own = { mission, changedAt, adHoc: undefined, raceOf: undefined };
      if (entry) state.missions.set(mission.id, { ...entry, ...own, work: { ...entry.work, branch } });
      state.missions.delete(id);
      return;
    }
    case 'spares-cleaned':
      state.hasRun = false;
      return;
    default: {
      const record = state.missions.get(event.id);
      if (event.type === 'merged') leaveToPool(state, record, event.savedAs);
      const changes = record && changesTo(record, event);
      if (record) Object.assign(record, changes, changes?.state && { changedAt: event.at });
      if (event.type === 'run-ended' && record?.ship) {
        state.spending.push({ at: event.at, mission: event.id, ship: record.ship, usage: event.usage });
      } else if (event.type === 'run-started') {
        // A plan alone is no reason to make spares.
        state.hasRun ||= !record?.adHoc || record.raceOf !== undefined;
        state.pool.delete(event.worktree);
        state.usedWorktrees.add(event.worktree);
      }
    }
  }
}

/** The line that takes a worktree from its mission also makes it due, so that no crash leaves it to nobody. */
function leaveToPool({ pool }: FleetState, record: MissionRecord | undefined, savedAs?: string): void {
  if (record?.worktree)
    pool.set(record.worktree, { state: 'kept', reason: 'it has yet to be removed', savedAs, isDue: true });
}

/** Puts a mission back in the queue as it was defined. */
export function requeued({ key, mission, origin, unattended }: MissionRecord): Queued {
  return { type: 'queued', key, mission, origin, unattended };
}

export function queuedRecord(event: Queued, earlier?: MissionRecord, changedAt = 0): MissionRecord {
  const { key, mission, origin, unattended, placement, errand, landing, adHoc, raceOf } = event;
  const fresh = { work: {}, messages: [], usage: {}, elapsedMs: 0, refusals: [], adHoc, raceOf };
  return {
    ...(earlier?.key === key ? earlier : fresh),
    ...{ reason: undefined, takeoverId: undefined, retryAt: undefined, setbacks: {} },
    ...{ state: 'queued', key, mission, origin, unattended, placement, errand, landing, changedAt },
  };
}

function changesTo(record: MissionRecord, event: Dated<MissionEvent>): Partial<MissionRecord> {
  switch (event.type) {
    case 'message':
      // What comes of the message has not been reviewed, so it leaves the merge queue.
      return { messages: [...record.messages, event.message], landing: undefined };
    case 'run-started': {
      const { job, at, ship, level, worktree, reason } = event;
      return {
        state: 'running',
        run: { job, startedAt: at },
        ship,
        level,
        worktree,
        lastWorktree: worktree,
        reason,
        placement: undefined,
      };
    }
    case 'worktree-lost':
      return { worktree: undefined };
    case 'stop-requested':
      return { run: record.run && { ...record.run, stopping: true } };
    case 'run-ended':
      return {
        state: event.state,
        reason: event.reason,
        run: undefined,
        work: event.work,
        messages: record.messages.map((it) =>
          event.delivered.includes(it.id) ? { ...it, delivered: true } : it,
        ),
        usage: sumUsage([record.usage, event.usage]),
        elapsedMs: record.elapsedMs + event.elapsedMs,
        refusals: event.refusals,
        setbacks: setbacksAfter(record, event),
        retryAt: event.retryAt,
        ...(event.state !== 'queued' && { errand: undefined }),
        ...((event.state === 'failed' || event.state === 'stopped') && { landing: undefined }),
      };
    case 'halted':
      return {
        state: event.state,
        reason: event.reason,
        takeoverId: undefined,
        landing: undefined,
        errand: undefined,
      };
    case 'landing':
      return { landing: event.landing };
    case 'merged':
      return {
        state: 'merged',
        reason: undefined,
        landing: undefined,
        worktree: undefined,
        work: { ...record.work, tip: event.tip ?? record.work.tip },
        mergeCommit: event.commit,
      };
    case 'published':
      return { publication: event.publication };
    case 'feedback-sent':
      return { sentFeedback: [...(record.sentFeedback ?? []), ...event.ids] };
    case 'compared':
      return { clashes: event.clashes };
    case 'taken-over':
      return {
        state: 'manual',
        reason: undefined,
        takeoverId: event.takeoverId,
        wasDone: record.state === 'manual' ? record.wasDone : record.state === 'done',
      };
  }
}

function setbacksAfter(
  { setbacks }: MissionRecord,
  { setback, elapsedMs }: RunEnded,
): MissionRecord['setbacks'] {
  // A run that lasted got work done, so the vendor's earlier refusals no longer count against it.
  const standing: MissionRecord['setbacks'] = elapsedMs > LASTING_RUN_MS ? { died: setbacks.died } : setbacks;
  return setback ? { ...standing, [setback]: (standing[setback] ?? 0) + 1 } : standing;
}
