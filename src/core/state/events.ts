import type { PermissionLevel, TokenUsage } from '../adapter/contract.ts';
import type { Mission } from '../config/types.ts';
import {
  addUsage,
  type FleetState,
  type JobRef,
  type Message,
  type MissionRecord,
  type Origin,
  type PoolEntry,
  type Work,
} from './records.ts';

/** One line of the journal. Stored by users, so a change here needs a new format version. */
export type JournalEvent =
  | { type: 'queued'; key: string; mission: Mission; origin: Origin; unattended: boolean }
  | { type: 'pool'; worktree: string; entry?: PoolEntry }
  | { type: 'discarded'; id: string; ref?: string }
  | ({ id: string } & MissionEvent);

type MissionEvent =
  | { type: 'message'; message: Message }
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
  | { type: 'taken-over'; takeoverId: string };

export interface RunEnded {
  type: 'run-ended';
  state: 'done' | 'failed' | 'stopped' | 'queued';
  reason?: string;
  setback: boolean;
  work: Work;
  usage: TokenUsage;
  elapsedMs: number;
  /** Ids of the messages that reached the agent. */
  delivered: string[];
  refusals: string[];
}

export type Dated<Event> = Event & { at: number };

export function emptyState(): FleetState {
  return { missions: new Map(), pool: new Map(), hasRun: false };
}

export function applyEvent(state: FleetState, event: Dated<JournalEvent>): void {
  switch (event.type) {
    case 'queued': {
      const { key, mission, origin, unattended } = event;
      const earlier = state.missions.get(mission.id);
      const past =
        earlier?.key === key ? earlier : { work: {}, messages: [], usage: {}, elapsedMs: 0, refusals: [] };
      const fresh = { state: 'queued', reason: undefined, takeoverId: undefined, setbacks: 0 } as const;
      state.missions.set(mission.id, { ...past, ...fresh, key, mission, origin, unattended });
      return;
    }
    case 'pool':
      if (event.entry) state.pool.set(event.worktree, event.entry);
      else state.pool.delete(event.worktree);
      return;
    case 'discarded':
      state.missions.delete(event.id);
      return;
    default: {
      const record = state.missions.get(event.id);
      if (record) Object.assign(record, changesTo(record, event));
      if (event.type === 'run-started') {
        state.hasRun = true;
        state.pool.delete(event.worktree);
      }
    }
  }
}

function changesTo(record: MissionRecord, event: Dated<MissionEvent>): Partial<MissionRecord> {
  switch (event.type) {
    case 'message':
      return { messages: [...record.messages, event.message] };
    case 'run-started': {
      const { job, at, ship, level, worktree, reason } = event;
      return { state: 'running', run: { job, startedAt: at }, ship, level, worktree, reason };
    }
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
        usage: addUsage(record.usage, event.usage),
        elapsedMs: record.elapsedMs + event.elapsedMs,
        refusals: event.refusals,
        setbacks: event.setback ? record.setbacks + 1 : 0,
      };
    case 'halted':
      return { state: event.state, reason: event.reason, takeoverId: undefined };
    case 'taken-over':
      return { state: 'manual', reason: undefined, takeoverId: event.takeoverId };
  }
}
