import { FleetError } from '../errors.ts';
import type { Ending, Job } from '../runner/job.ts';
import { Courier, type Round } from './courier.ts';
import { GitHub } from './github.ts';
import type { Receipt, RoundSpec } from './protocol.ts';
import { failed, succeeded, unanswered } from './receipts.ts';
import { Remote } from './remote.ts';
import { Unread } from './unread.ts';

/** Takes each parcel as far as it can go now. What goes wrong with one does not hold up the next. */
export async function makeRound(
  job: Job,
  spec: RoundSpec,
  startupFiles: Round['startupFiles'],
): Promise<Ending> {
  const { checkout } = job.location;
  const remote = await Remote.of(checkout, spec.target, job.signal);
  job.secrets.addCredentialsIn({ url: remote.url });
  const github = new GitHub(checkout, remote.url, job.signal);

  const receipts: Record<string, Receipt> = {};
  for (const parcel of spec.parcels) {
    const publication = { ...parcel.publication, remote: remote.name };
    const report = (receipt: Receipt): void => {
      receipts[parcel.key] = receipt;
      job.reporter.record({ receipts });
    };
    const courier = new Courier({ job, spec, remote, github, startupFiles }, parcel, publication, () =>
      report({ publication }),
    );
    try {
      const next = await courier.deliver();
      report(succeeded({ ...parcel, publication }, next));
    } catch (error) {
      job.signal.throwIfAborted();
      if (!(error instanceof FleetError)) throw error;
      const receiptFor = error instanceof Unread ? unanswered : failed;
      report(receiptFor({ ...parcel, publication }, error.message));
    }
  }
  return { state: 'done' };
}
