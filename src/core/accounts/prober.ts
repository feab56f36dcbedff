import { fork } from 'node:child_process';
import type { Finding, ProbeOrders } from '../adapter/probe.ts';
import { randomId } from '../files.ts';
import { programPath } from '../process/detach.ts';
import { programEnvironment } from '../process/environment.ts';
import { sweep } from '../process/sweep.ts';

const PROBE_LIMIT_MS = 25_000;

/** Runs one probe in a child process, and passes on each finding as it comes. It never rejects. */
export async function runProbe(
  programs: string,
  orders: ProbeOrders,
  signal: AbortSignal,
  onFinding: (finding: Finding) => void,
  environment?: NodeJS.ProcessEnv,
): Promise<void> {
  const jobId = randomId();
  const child = fork(programPath(programs, 'probe'), {
    cwd: orders.location.stateDir,
    env: programEnvironment(jobId, environment),
    execArgv: [],
    stdio: 'ignore',
    timeout: PROBE_LIMIT_MS,
    killSignal: 'SIGKILL',
    signal,
  });
  await new Promise((resolve) =>
    child.on('message', onFinding).on('error', resolve).once('close', resolve).send(orders),
  );
  await sweep(jobId).catch(() => {});
}
