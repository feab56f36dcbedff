import { FleetError } from '../errors.ts';
import type { Ending, Job } from '../runner/job.ts';
import { Courier } from './courier.ts';
import { GitHub } from './github.ts';
import type { Receipt, RoundSpec } from './protocol.ts';
import { failed, succeeded } from './receipts.ts';
import { Remote } from './remote.ts';

/** Takes each parcel as far as it can go now. What goes wrong with one does not hold up the next. */
export async function makeRound(job: Job, spec: RoundSpec): Promise<Ending> {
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
    const courier = new Courier({ job, spec, remote, github }, parcel, publication, () =>
      report({ publication }),
    );
    try {
      const next = await courier.deliver();
      report(succeeded({ ...parcel, publication }, next));
    } catch (error) {
      job.signal.throwIfAborted();
      if (!(error instanceof FleetError)) throw error;
      report(failed({ ...parcel, publication }, error.message));
    }
  }
  return { state: 'done' };
}
