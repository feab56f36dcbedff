import type { ShipReport } from '../adapter/probe.ts';
import type { Config, Mission } from '../config/types.ts';
import type { JobStatus } from '../runner/protocol.ts';
import type { RunEnded } from '../state/events.ts';
import { pendingMessages, type MissionRecord, type Setback } from '../state/records.ts';

/** How often in a row a mission goes back to the queue for each cause, so that nothing bounces for ever. */
const PATIENCE: Record<Setback, number> = { died: 3, overloaded: 7, limit: 20 };
const FIRST_BACK_OFF_MS = 5000;

export interface Aftermath extends Pick<RunEnded, 'state' | 'reason' | 'setback' | 'retryAt'> {
  /** Set when the fault was the ship's, so that no other mission should go there. */
  shipProblem?: Pick<ShipReport, 'problem' | 'signedOut'>;
}

export interface Circumstances {
  /** Of a runner that died. */
  lastWords: string;
  onLimit: Config['policy']['on_limit'];
  now: number;
}

/** Decides what becomes of a mission whose run has ended. */
export function aftermath(
  record: MissionRecord,
  { outcome, delivered = [] }: JobStatus,
  { lastWords, onLimit, now }: Circumstances,
): Aftermath {
  const hasNews = pendingMessages(record).some(({ id }) => !delivered.includes(id));
  if (outcome?.state === 'done' && !hasNews) return { state: 'done' };
  if (record.run?.stopping) return { state: 'stopped' };
  if (outcome?.state === 'stopped') return { state: 'stopped', reason: outcome.reason };
  if (outcome?.state === 'done') return { state: 'queued', reason: 'A message came as it finished.' };

  const reason = outcome?.reason ?? `Its runner died${lastWords && ` (${lastWords})`}.`;
  const again = (setback: Setback, retryAt?: number): Aftermath =>
    (record.setbacks[setback] ?? 0) < PATIENCE[setback]
      ? { state: 'queued', reason, setback, retryAt }
      : { state: 'failed', reason: `${reason} That makes ${PATIENCE[setback] + 1} times in a row.` };
  // Back in the queue it goes to another ship, or fails with this reason if there is none.
  const elsewhere = (signedOut?: true): Aftermath => ({
    state: 'queued',
    reason,
    shipProblem: { problem: reason, signedOut },
  });

  switch (outcome ? outcome.failure?.kind : 'died') {
    case 'died':
      return again('died');
    case 'overloaded':
      return again('overloaded', now + FIRST_BACK_OFF_MS * 2 ** (record.setbacks.overloaded ?? 0));
    case 'limit':
      return onLimit === 'stop' ? { state: 'stopped', reason } : again('limit');
    case 'auth':
      return elsewhere(true);
    case 'unavailable':
      return blames(reason, record.mission) ? { state: 'failed', reason } : elsewhere();
    default:
      return { state: 'failed', reason };
  }
}

/** An agent that rejects one mission's own setting is still fit for the others. */
function blames(reason: string, { model, effort }: Mission): boolean {
  const quoted = reason.split(/['"`]/);
  return [model, effort].some((setting) => setting && quoted.includes(setting));
}
