import type { JobStatus } from '../runner/protocol.ts';
import type { RunEnded } from '../state/events.ts';
import { pendingMessages, type MissionRecord } from '../state/records.ts';

/** How often in a row a run that died starts again by itself. */
const MAX_RESTARTS = 3;

export interface Aftermath extends Pick<RunEnded, 'state' | 'reason' | 'setback'> {
  /** Set when the fault was the ship's, so that no other mission should go there. */
  shipProblem?: string;
}

/** Decides what becomes of a mission whose run has ended. `lastWords` are those of a runner that died. */
export function aftermath(
  record: MissionRecord,
  { outcome, delivered = [] }: JobStatus,
  lastWords: string,
): Aftermath {
  const hasNews = pendingMessages(record).some(({ id }) => !delivered.includes(id));
  if (outcome?.state === 'done' && !hasNews) return { state: 'done', setback: false };
  if (record.run?.stopping || outcome?.state === 'stopped') return { state: 'stopped', setback: false };
  if (outcome?.state === 'done')
    return { state: 'queued', reason: 'A message came as it finished.', setback: false };

  if (!outcome) {
    const reason = `Its runner died${lastWords && ` (${lastWords})`}.`;
    return record.setbacks < MAX_RESTARTS
      ? { state: 'queued', reason: `${reason} It starts again.`, setback: true }
      : {
          state: 'failed',
          reason: `${reason} That makes ${record.setbacks + 1} times in a row.`,
          setback: false,
        };
  }

  const { reason, failure } = outcome;
  const isShipsFault = failure?.kind === 'auth' || failure?.kind === 'unavailable';
  // Back in the queue it goes to another ship, or fails with this reason if there is none.
  return {
    state: isShipsFault ? 'queued' : 'failed',
    reason,
    setback: false,
    ...(isShipsFault && { shipProblem: reason }),
  };
}
