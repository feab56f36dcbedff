import { headroomOf } from '../accounts/headroom.ts';
import { noteLimit, noteQuota, readEntry } from '../accounts/ledger.ts';
import { accountKey } from '../adapter/account.ts';
import type { Failure, QuotaSnapshot } from '../adapter/contract.ts';
import type { LoadedShip } from '../adapter/load-ship.ts';
import { quotaOf } from '../adapter/probe.ts';
import { untilAborted } from '../waiting.ts';
import type { RunContext } from './context.ts';

const QUOTA_PATIENCE_MS = 5000;

/** Finds out whether a failure was a limit, and if so takes the account out for every fleet on this machine. */
export async function checkForLimit(run: RunContext, loaded: LoadedShip, failure: Failure): Promise<Failure> {
  const { location, spec, job } = run;
  const account = accountKey(spec.ship, location);
  let found = failure;
  if (failure.kind === 'other' || (failure.kind === 'limit' && !failure.resetAt)) {
    const patience = AbortSignal.any([job.signal, AbortSignal.timeout(QUOTA_PATIENCE_MS)]);
    const quota = await untilAborted(quotaOf(loaded), patience).catch(() => null);
    if (quota) noteQuota(location.home, account, quota);
    const limit = quota && limitIn(quota);
    if (limit) found = { ...limit, message: failure.message };
  }
  if (found.kind === 'limit') {
    noteLimit(location.home, account, found.resetAt, spec.model);
    // This is the mission's ship now, which is what `on_limit: wait` waits for.
    if (!run.work.toMerge?.length) run.establish({ briefed: true });
  }
  return found;
}

/** Keeps what a turn says of its quota. Returns the limit that its next request would hit or, worse, pay for. */
export function noteTurnQuota({ location, spec }: RunContext, quota: QuotaSnapshot): Failure | undefined {
  noteQuota(location.home, accountKey(spec.ship, location), quota);
  return spec.anyway ? undefined : limitIn(quota);
}

/** The account may have run out since the mission was placed: in setup, in verify, or in an earlier turn. */
export function limitBeforeTurn({ location, spec }: RunContext): Failure | undefined {
  const reading = readEntry(location.home, 'reading', accountKey(spec.ship, location));
  const { gate } = headroomOf({ reading }, 100, spec.model, Date.now());
  if (!gate || spec.anyway) return undefined;
  const resetAt = gate.isGuess ? undefined : new Date(gate.until).toISOString();
  return { kind: 'limit', message: `The account ${gate.cause}.`, resetAt };
}

function limitIn({ allowed, windows = [] }: QuotaSnapshot): Failure | undefined {
  if (allowed) return undefined;
  const spent = windows.filter(({ usedPercent, model }) => usedPercent >= 100 && !model);
  const resets = spent.flatMap(({ resetAt }) => resetAt ?? []).sort((a, b) => Date.parse(a) - Date.parse(b));
  return { kind: 'limit', message: 'The account has used up its quota.', resetAt: resets.at(-1) };
}
