import { git } from '../git/git.ts';
import { workFolder } from '../location.ts';
import { runShell, type ShellResult } from '../process/shell.ts';
import { checkOut, clearStaleLocks, isCheckedOut } from '../worktrees/checkout.ts';
import { copyIncluded, includedVariables } from '../worktrees/include.ts';
import { ensureSetup, worktreeVariables } from '../worktrees/setup.ts';
import { reserveDock, updateStamp } from '../worktrees/stamp.ts';
import { listWork } from '../worktrees/work.ts';
import { holding, Passes, runCheck, timeLimit, type Check } from './checks.ts';
import type { Job } from './job.ts';
import type { Settings } from './protocol.ts';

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
    if (isCheckedOut(dock) && (await listWork(dock)).length > 0) {
      await git(dock, ['clean', '--force', '--force', '-d', '--quiet']);
      // That has also removed what setup made outside the ignored files.
      updateStamp(dock, { checkedOut: false });
    }
    await checkOut(location, dock, commit, job.signal);
    await copyIncluded(location, dock);
    for (const variables of includedVariables(dock)) job.secrets.addCredentialsIn(variables);

    const shell = { cwd: workFolder(location, dock), env: worktreeVariables(dock, base, missionId) };
    const signal = AbortSignal.any([job.signal, timeLimit(settings.resources.mission_timeout_min)]);
    const run = (command: string): Promise<ShellResult> => runShell(command, { ...shell, signal });
    await ensureSetup({ location, worktree: dock, settings: settings.worktree, cleanAt: commit, run });

    const result = await holding(job, 'verify', check.concurrency, () => runCheck(job, check, shell));
    if (result.ok) await passes.add(commit, check);
    return result;
  });
}
