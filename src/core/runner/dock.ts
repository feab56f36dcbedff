import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { listIgnored } from '../git/status.ts';
import { workFolder } from '../location.ts';
import { runShell, type ShellResult } from '../process/shell.ts';
import { checkOut, clearStaleLocks } from '../worktrees/checkout.ts';
import { editedCopies } from '../worktrees/edited-copies.ts';
import { copyIncluded, noteCopiedSecrets } from '../worktrees/include.ts';
import { ensureSetup, worktreeVariables } from '../worktrees/setup.ts';
import { readStamp, reserveDock, updateStamp } from '../worktrees/stamp.ts';
import { listWork } from '../worktrees/work.ts';
import { holding, Passes, runCheck, type Check } from './checks.ts';
import type { Job } from './job.ts';
import type { Settings } from './protocol.ts';
import { timeLimit } from './time-limits.ts';

export interface Trial {
  commit: string;
  check: Check;
  /** For `FLEET_BASE_SHA` and `FLEET_MISSION_ID`. */
  base: string;
  missionId: string;
}

/** Verifies any commit in the dock: a worktree of Fleet's own, in which no agent ever works. */
export async function tryInDock(
  job: Job,
  settings: Settings,
  { commit, check, base, missionId }: Trial,
): Promise<ShellResult> {
  const { location } = job;
  const passes = new Passes(location);
  if (await passes.has(commit, check)) return { ok: true, ending: 'an earlier pass', tail: '' };

  return holding(job, 'dock', 1, async () => {
    const dock = reserveDock(location);
    await clearStaleLocks(dock);
    if (existsSync(join(dock, '.git'))) await tidy(dock);
    await checkOut(location, dock, commit, { signal: job.signal });
    await copyIncluded(location, dock);
    noteCopiedSecrets(job, dock);

    const shell = { cwd: workFolder(location, dock), env: worktreeVariables(dock, base, missionId) };
    const signal = AbortSignal.any([
      job.signal,
      timeLimit(settings.resources.mission_timeout_min, 'Setup ran past mission_timeout_min.'),
    ]);
    const run = (command: string): Promise<ShellResult> => runShell(command, { ...shell, signal });
    await ensureSetup({ location, worktree: dock, settings: settings.worktree, cleanAt: commit, run });
    updateStamp(dock, { ignored: await listIgnored(dock) });

    const result = await holding(job, 'verify', check.concurrency, () => runCheck(job, check, shell));
    if (result.ok) await passes.add(commit, check);
    return result;
  });
}

/** Removes what the last check left. A stale build could make broken work pass. */
async function tidy(dock: string): Promise<void> {
  const [changes, ignored] = await Promise.all([listWork(dock), listIgnored(dock)]);
  const fromSetup = new Set(readStamp(dock)?.ignored);
  const strays = [
    ...changes.filter(({ untracked }) => untracked).map(({ path }) => path),
    ...ignored.filter((path) => !fromSetup.has(path)),
  ];
  const copies = editedCopies(dock);
  if (copies.length > 0) updateStamp(dock, { setup: undefined });
  // Unlike git clean, this detaches links and junctions without entering them.
  for (const path of [...strays, ...copies]) await rm(resolve(dock, path), { recursive: true, force: true });
  if (changes.length > 0) updateStamp(dock, { checkedOut: false });
}
