import type { Parcel, Receipt } from './protocol.ts';

type Attempt = Pick<Parcel, 'task' | 'situation' | 'publication'>;

export function succeeded({ task, situation, publication }: Attempt, next: Receipt['next']): Receipt {
  const offer = task !== 'look' && { situation, refusal: undefined };
  return { publication: { ...publication, ...offer, silence: undefined }, next };
}

/** A look is tried again by itself. An offer waits for the user, and so does a merge. */
export function failed({ task, situation, publication }: Attempt, reason: string): Receipt {
  if (task === 'look') return { publication: { ...publication, silence: reason } };
  return { publication: { ...publication, situation, refusal: reason }, next: { kind: 'blocked', reason } };
}

/** After a failed read. A merge goes on waiting, as long as it has a pull request that is polled. */
export function unanswered(attempt: Attempt, reason: string): Receipt {
  const { task, publication } = attempt;
  const isPolled = publication.pullRequest && publication.pullRequest.state !== 'closed';
  return failed(task === 'merge' && isPolled ? { ...attempt, task: 'look' } : attempt, reason);
}
