import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Mission, Verify } from '../config/types.ts';
import { makePrivateFolder, shortHash } from '../files.ts';
import { git } from '../git/git.ts';
import { acquireOneOf } from '../ipc/lock.ts';
import type { FleetLocation } from '../location.ts';
import { runShell, type ShellOptions, type ShellResult } from '../process/shell.ts';
import { untilAborted } from '../waiting.ts';
import type { Job } from './job.ts';
import type { Settings } from './protocol.ts';
import { timeLimit } from './time-limits.ts';

export type Check = Verify & { command: string };

export function checkOf({ verify }: Settings, mission: Mission): Check | undefined {
  const { command, ...rest } = { ...verify, ...mission.verify };
  return command ? { command, ...rest } : undefined;
}

/** Holds one of `count` locks of the fleet for the length of a task. */
export async function holding<Result>(
  job: Job,
  name: string,
  count: number,
  task: () => Promise<Result>,
): Promise<Result> {
  const { stateDir, home } = job.location;
  const waiting = (): void => job.reporter.mention({ activity: 'Waiting for its turn to verify' });
  const turn = acquireOneOf(join(stateDir, 'locks', name), home, count, waiting);
  const lock = await job.excusing(untilAborted(turn, job.signal));
  try {
    return await task();
  } finally {
    lock.release();
  }
}

/** Runs a verify command within its time limit, and leaves none of its processes to the next one. */
export async function runCheck(
  job: Job,
  { command, timeout_min: minutes }: Check,
  options: ShellOptions,
): Promise<ShellResult> {
  const limit = timeLimit(minutes);
  try {
    return await runShell(command, { ...options, signal: AbortSignal.any([job.signal, limit]) });
  } catch (error) {
    if (!limit.aborted) throw error;
    return { ok: false, ending: `no result within verify.timeout_min (${minutes})`, tail: '' };
  } finally {
    await job.sweep();
  }
}

/** The same files pass the same check, so a tree that has passed is not checked again. */
export class Passes {
  constructor(private readonly location: FleetLocation) {}

  async has(commit: string, { command }: Check): Promise<boolean> {
    return existsSync(await this.path(commit, command));
  }

  async add(commit: string, { command }: Check): Promise<void> {
    writeFileSync(await this.path(commit, command), '', { mode: 0o600 });
  }

  private async path(commit: string, command: string): Promise<string> {
    const tree = await git(this.location.checkout, ['rev-parse', `${commit}^{tree}`]);
    return join(makePrivateFolder(join(this.location.stateDir, 'passes')), `${tree}-${shortHash(command)}`);
  }
}
