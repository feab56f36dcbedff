import { existsSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { deferred } from '../adapter/deferred.ts';
import { readJson } from '../files.ts';
import { firstLine, lastLines } from '../format.ts';
import { openPeer, type Peer } from '../ipc/peer.ts';
import { connect, removeSocket } from '../ipc/socket.ts';
import type { FleetLocation } from '../location.ts';
import { isRunnerAlive, sweep } from '../process/sweep.ts';
import { jobFile, type EngineMethods, type JobStatus, type RunnerMethods } from '../runner/protocol.ts';
import { Secrets } from '../secrets.ts';
import type { JobRef } from '../state/records.ts';

export interface JobWatcher {
  onChange(): void;
  onConnect?(runner: Peer<RunnerMethods>): void;
  /** Called once no process of the job is left, and again later if it throws. Without an outcome, the runner died. */
  onEnd(status: JobStatus, lastWords: string): Promise<void> | void;
  onFault(error: unknown): void;
}

const FIRST_RETRY_MS = 10;
const LAST_RETRY_MS = 500;
const AFTER_FAULT_MS = 2000;

/** The engine's hold on one runner, whether it started that runner or found it in the journal. */
export class JobHandle {
  status: JobStatus;
  runner?: Peer<RunnerMethods>;
  /** Resolves once it is known whether the runner lives, and its end is dealt with if not. */
  readonly found: Promise<void>;
  readonly ended: Promise<void>;
  private readonly letGo = new AbortController();
  private readonly firstContact = deferred<Peer<RunnerMethods>>();
  /** Resolves once the runner listens, which it may never do. */
  readonly connected = this.firstContact.promise;

  constructor(
    private readonly location: FleetLocation,
    readonly job: JobRef,
    private readonly watcher: JobWatcher,
  ) {
    this.status = this.storedStatus();
    const found = deferred();
    this.found = found.promise;
    this.ended = this.follow(found.resolve).finally(found.resolve);
  }

  get isReleased(): boolean {
    return this.letGo.signal.aborted;
  }

  /** Ends the runner itself, and all that it started. */
  kill(): Promise<void> {
    return sweep(this.job.id, this.status.processes);
  }

  /** Leaves the runner to the next engine. */
  async release(): Promise<void> {
    this.letGo.abort();
    this.runner?.close();
    await this.ended;
  }

  private async follow(onFound: () => void): Promise<void> {
    for (let wait = FIRST_RETRY_MS; !this.letGo.signal.aborted; wait = Math.min(wait * 1.3, LAST_RETRY_MS)) {
      try {
        await this.listen(onFound);
        if (this.letGo.signal.aborted) return;
        if (await this.hasEnded()) return await this.finish();
      } catch (error) {
        this.watcher.onFault(error);
        await this.pause(AFTER_FAULT_MS);
      }
      onFound();
      await this.pause(wait);
    }
  }

  /** Returns when the runner hangs up, or at once if it does not listen (yet). */
  private async listen(onFound: () => void): Promise<void> {
    const socket = await connect(this.job.socket);
    if (!socket || this.letGo.signal.aborted) return void socket?.destroy();
    const status = (status: JobStatus): void => {
      this.status = status;
      this.watcher.onChange();
      if (!status.outcome) onFound();
    };
    this.runner = openPeer<RunnerMethods, EngineMethods>(socket, { status });
    this.firstContact.resolve(this.runner);
    this.watcher.onConnect?.(this.runner);
    await this.runner.closed;
    this.runner = undefined;
  }

  private async hasEnded(): Promise<boolean> {
    const isAlive = await isRunnerAlive(this.job.id, this.job.pid);
    this.status = { ...this.status, ...this.storedStatus() };
    return !isAlive || this.status.outcome !== undefined;
  }

  private async finish(): Promise<void> {
    const log = jobFile(this.location, this.job.id, 'log');
    await this.kill();
    const secrets = new Secrets();
    secrets.addCredentialsIn(process.env);
    const printed = existsSync(log) && !this.status.outcome ? secrets.mask(readFileSync(log, 'utf8')) : '';
    await this.watcher.onEnd(
      this.status,
      firstLine(/^\w*Error\b.*/m.exec(printed)?.[0] ?? lastLines(printed, 1), 200),
    );
    for (const path of [log, jobFile(this.location, this.job.id, 'json')]) rmSync(path, { force: true });
    removeSocket(this.job.socket);
  }

  private storedStatus(): JobStatus {
    return readJson(jobFile(this.location, this.job.id, 'json')) ?? {};
  }

  private pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.letGo.signal }).catch(() => {});
  }
}
