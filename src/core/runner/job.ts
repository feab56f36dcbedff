import { FleetError, hasCode, messageOf } from '../errors.ts';
import { openPeer } from '../ipc/peer.ts';
import { listen } from '../ipc/socket.ts';
import type { FleetLocation } from '../location.ts';
import { findJobProcesses, sweep } from '../process/sweep.ts';
import { Secrets } from '../secrets.ts';
import { jobFile, type EngineMethods, type JobOrders, type Outcome, type RunnerMethods } from './protocol.ts';
import { Reporter } from './reporter.ts';

const CENSUS_INTERVAL_MS = 3000;

export type Ending = Omit<Outcome, 'endedAt'>;

/** What every runner does, whatever its work: it reports, takes orders, and leaves no process behind. */
export class Job {
  readonly secrets = new Secrets();
  readonly reporter: Reporter;
  /** The work sets those that it understands. */
  readonly methods: RunnerMethods = {
    stop: () => void this.halt({ state: 'stopped' }),
    deliver: () => {},
    answer: () => {},
  };
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  readonly location: FleetLocation;
  /** Marks a wait that is not the work's own time. */
  excusing = <Result>(wait: Promise<Result>): Promise<Result> => wait;
  private halted?: Ending;

  constructor(private readonly orders: JobOrders) {
    this.location = orders.location;
    this.secrets.addCredentialsIn(process.env);
    this.reporter = new Reporter(jobFile(orders.location, orders.jobId, 'json'), this.secrets);
  }

  /** `settle` runs once the work has ended, in whichever way, and its processes are gone. */
  async carryOut(work: () => Promise<Ending>, settle?: (ending: Ending) => Promise<void>): Promise<void> {
    const server = await listen(this.orders.socket, (socket) => {
      const engine = openPeer<EngineMethods, RunnerMethods>(socket, this.methods);
      const report: EngineMethods['status'] = (status) => engine.notify('status', status);
      this.reporter.listeners.add(report);
      void engine.closed.then(() => this.reporter.listeners.delete(report));
      report(this.reporter.published());
    });
    // As from a timer in an adapter's code, or a full disk.
    process.once('uncaughtException', (error) => {
      const message = `Its runner crashed: ${messageOf(error)}.`;
      void this.halt({ state: 'failed', reason: message, failure: { kind: 'died', message } });
    });
    const census = setInterval(() => void this.takeCensus(), CENSUS_INTERVAL_MS);

    const ending = await work().catch((error: unknown) => this.halted ?? failure(error));
    clearInterval(census);
    await this.sweep();
    await settle?.(ending);
    this.reporter.record({ outcome: { ...ending, endedAt: Date.now() } });
    server.close();
  }

  /** Ends the work early. It sees `signal` abort, and throws. */
  async halt(ending: Ending): Promise<void> {
    if (this.halted) return;
    this.halted = ending;
    this.reporter.mention({ phase: 'stopping' });
    // Taken first: a child that has dropped the marker is known only by its parent, which is about to go.
    await this.takeCensus();
    this.controller.abort();
  }

  sweep(): Promise<void> {
    return sweep(this.orders.jobId, this.reporter.status.processes);
  }

  private async takeCensus(): Promise<void> {
    const known = this.reporter.status.processes ?? [];
    const processes = await findJobProcesses(this.orders.jobId, known);
    if (JSON.stringify(processes) !== JSON.stringify(known)) this.reporter.record({ processes });
  }
}

function failure(error: unknown): Ending {
  if (error instanceof FleetError) return { state: 'failed', reason: error.message };
  if (hasCode(error, 'MODULE_NOT_FOUND')) {
    const message = 'Fleet was updated under its runner.';
    return { state: 'failed', reason: message, failure: { kind: 'died', message } };
  }
  return { state: 'failed', reason: `Unexpected error: ${messageOf(error)}` };
}
