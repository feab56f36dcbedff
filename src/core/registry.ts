import { fork } from 'node:child_process';
import type { ProbeOrders, ShipReport } from './adapter/probe.ts';
import type { Ship } from './config/types.ts';
import { randomId } from './files.ts';
import type { FleetLocation } from './location.ts';
import { programPath } from './process/detach.ts';
import { programEnvironment } from './process/environment.ts';
import { sweep } from './process/sweep.ts';

const PROBE_LIMIT_MS = 30_000;

export interface Standing extends ShipReport {
  ship: Ship;
  checking: boolean;
}

/**
 * What is known about each ship's agent. A ship counts as working until a probe or a run finds
 * otherwise, so no mission waits for a probe unless its ships have all had a problem.
 */
export class Registry {
  private readonly reports = new Map<string, ShipReport>();
  private readonly probes = new Map<string, Promise<void>>();
  private readonly closing = new AbortController();

  constructor(
    private readonly location: FleetLocation,
    private readonly programs: string,
    private readonly onChange: () => void,
  ) {}

  standing(ship: Ship): Standing {
    const key = identity(ship);
    return { ...this.reports.get(key), ship, checking: this.probes.has(key) };
  }

  noteProblem(ship: Ship, problem: string): void {
    this.reports.set(identity(ship), { ...this.reports.get(identity(ship)), problem });
  }

  probe(ship: Ship): Promise<void> {
    const key = identity(ship);
    const probe =
      this.probes.get(key) ??
      this.runProbe(ship).then((report) => {
        this.reports.set(key, report);
        this.probes.delete(key);
        this.onChange();
      });
    this.probes.set(key, probe);
    return probe;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all(this.probes.values());
  }

  /** A probe that crashes or hangs tells nothing, so the ship is left for a run to try. */
  private async runProbe(ship: Ship): Promise<ShipReport> {
    const jobId = randomId();
    const child = fork(programPath(this.programs, 'probe'), {
      cwd: this.location.stateDir,
      env: programEnvironment(jobId),
      execArgv: [],
      stdio: 'ignore',
      timeout: PROBE_LIMIT_MS,
      signal: this.closing.signal,
    });
    const report = await new Promise<ShipReport>((resolve) => {
      child
        .once('message', resolve)
        .on('error', () => resolve({}))
        .once('exit', () => resolve({}));
      child.send({ ship, location: this.location } satisfies ProbeOrders);
    });
    await sweep(jobId).catch(() => {});
    return report;
  }
}

/** Ships that start the same agent in the same way share one report. */
function identity({ adapter, account, config_dir, command, env, options, permissions }: Ship): string {
  return JSON.stringify([adapter, account, config_dir, command, env, options, permissions]);
}
