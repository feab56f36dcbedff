import { FleetError } from '../errors.ts';
import type { Job } from './job.ts';

/** Timers cannot count further than this. */
const LONGEST_LIMIT_MS = 2 ** 31 - 1;

/** Node may collect an `AbortSignal.timeout` that only `AbortSignal.any` refers to, and then it never fires. */
export function timeLimit(minutes: number, reason?: string): AbortSignal {
  const limit = new AbortController();
  setTimeout(
    () => limit.abort(reason && new FleetError(reason)),
    Math.min(minutes * 60_000, LONGEST_LIMIT_MS),
  ).unref();
  return limit.signal;
}

/** For any git command that runs the user's hooks or signs. */
export function commitLimit(job: Job): AbortSignal {
  const limit = timeLimit(10, 'The commit took over ten minutes. A hook, or signing, may wait for input.');
  return AbortSignal.any([job.signal, limit]);
}
