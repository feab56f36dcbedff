import { setTimeout as sleep } from 'node:timers/promises';
import { FleetError } from '../errors.ts';
import { markerText } from './environment.ts';
import { platform, type ProcessId, type ProcessInfo } from './platform.ts';

const GRACE_MS = 700;
const GIVE_UP_MS = 10_000;

/**
 * Ends every process of a job but the caller: politely, then by force, until none is left.
 * Agents put commands in their own process groups, so a signal to the group would miss them.
 */
export async function sweep(jobId: string, recorded: readonly ProcessId[] = []): Promise<void> {
  const began = performance.now();
  const warned = new Set<number>();
  let left = await findJobProcesses(jobId, recorded);
  while (left.length > 0) {
    const elapsed = performance.now() - began;
    if (elapsed > GIVE_UP_MS) {
      throw new FleetError(`These processes could not be ended: ${left.map(({ pid }) => pid).join(', ')}.`);
    }
    for (const { pid } of left) {
      if (elapsed > GRACE_MS) signal(pid, 'SIGKILL');
      else if (!warned.has(pid)) signal(pid, 'SIGTERM');
      warned.add(pid);
    }
    await sleep(15);
    left = await findJobProcesses(jobId, left);
  }
}

/** Processes that carry the job's marker or were recorded as its own, with their descendants. */
export async function findJobProcesses(jobId: string, recorded: readonly ProcessId[]): Promise<ProcessId[]> {
  const all = await platform.listProcesses();
  const marker = markerText(jobId);
  const starts = new Map(recorded.map(({ pid, start }) => [pid, start]));
  const found = new Set(
    all.filter((it) => starts.get(it.pid) === it.start || it.readLaunch().includes(marker)),
  );

  const children = new Map<number, ProcessInfo[]>();
  for (const it of all)
    children
      .set(it.parent, children.get(it.parent) ?? [])
      .get(it.parent)
      ?.push(it);
  // A set's iterator also visits what is added on the way.
  for (const { pid } of found) {
    for (const child of children.get(pid) ?? [])
      if (!child.readLaunch().includes(markerText(jobId, 0))) found.add(child);
  }

  return [...found].filter(({ pid }) => pid !== process.pid).map(({ pid, start }) => ({ pid, start }));
}

/** Whether `pid` is still that job's runner, and not a stranger that was given the number since. */
export async function isRunnerAlive(jobId: string, pid: number): Promise<boolean> {
  const runner = (await platform.listProcesses(pid)).find((it) => it.pid === pid);
  return runner?.readLaunch().includes(markerText(jobId)) ?? false;
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended already, or is not ours to end. The next listing tells which.
  }
}
