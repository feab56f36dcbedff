import type { ChildProcess } from 'node:child_process';
import { closeSync, openSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { FleetError } from '../errors.ts';
import { makePrivateFolder, randomId } from '../files.ts';
import { newSocketPath } from '../ipc/socket.ts';
import type { FleetLocation } from '../location.ts';
import { startDetached } from '../process/detach.ts';
import { jobFile, type JobOrders, type JobSpec } from '../runner/protocol.ts';
import type { JobRef } from '../state/records.ts';

/** A runner that has no orders yet. */
interface Idle {
  jobId: string;
  runner: ChildProcess;
  environment?: NodeJS.ProcessEnv;
}

/** Starts runners. */
export class Launcher {
  private early?: Idle;

  constructor(
    private readonly location: FleetLocation,
    private readonly programs: string,
  ) {}

  /** Starts a runner ahead of its orders, so that it loads while the engine works out what they are. */
  warmUp(environment?: NodeJS.ProcessEnv): void {
    this.early ??= this.spawn(environment);
  }

  /** Lets the early runner go, if no job has taken it. */
  coolDown(): void {
    if (!this.early) return;
    this.early.runner.kill();
    rmSync(jobFile(this.location, this.early.jobId, 'log'), { force: true });
    this.early = undefined;
  }

  /** The runner gets its orders only after `journal` has noted it, so none ever works unrecorded. */
  launch(spec: JobSpec, journal: (job: JobRef) => void, environment?: NodeJS.ProcessEnv): void {
    const { location, early } = this;
    const socket = newSocketPath(location.home);
    const suits = early && early.environment === environment;
    if (suits) this.early = undefined;
    const { jobId, runner } = suits ? early : this.spawn(environment);
    try {
      if (!runner.pid)
        throw new FleetError('Fleet could not start a process. The machine may be out of memory.');
      journal({ id: jobId, pid: runner.pid, socket });
      runner.stdin?.write(JSON.stringify({ ...spec, jobId, socket, location } satisfies JobOrders));
    } finally {
      runner.stdin?.end();
    }
  }

  private spawn(environment?: NodeJS.ProcessEnv): Idle {
    const jobId = randomId();
    const log = jobFile(this.location, jobId, 'log');
    const cwd = makePrivateFolder(dirname(log));
    const output = openSync(log, 'a', 0o600);
    const runner = startDetached(this.programs, 'runner', { cwd, jobId, environment, output });
    closeSync(output);
    return { jobId, runner, environment };
  }
}
