import { existsSync } from 'node:fs';
import { FleetError } from '../errors.ts';
import { git } from '../git/git.ts';
import { branchTip, readHead } from '../git/refs.ts';
import { listChanges } from '../git/status.ts';
import { workFolder } from '../location.ts';
import { platform } from '../process/platform.ts';
import { runShell, type ShellResult } from '../process/shell.ts';
import { checkOut, isCheckedOut, ensureLinked } from '../worktrees/checkout.ts';
import { copyIncluded } from '../worktrees/include.ts';
import { keepFreshGitState, scrub, sealSetup } from '../worktrees/recycling.ts';
import { reasonToKeep, removeWorktree } from '../worktrees/removal.ts';
import { ensureSetup, worktreeVariables } from '../worktrees/setup.ts';
import { updateStamp } from '../worktrees/stamp.ts';
import { saveRemains } from '../worktrees/snapshots.ts';
import type { Ending, Job } from './job.ts';
import type { RemovalSpec, SpareOrders } from './protocol.ts';
import { timeLimit } from './time-limits.ts';

const TEARDOWN_LIMIT_MIN = 5;

export async function prepareSpare(
  { location, signal }: Job,
  worktree: string,
  { settings, isUrgent }: SpareOrders,
): Promise<Ending> {
  if (!isUrgent) await platform.lowerPriority();
  const target = settings.merge.target_branch;
  const commit =
    (target && (await branchTip(location.checkout, target))) || (await readHead(location.checkout)).commit;
  await checkOut(location, worktree, commit);
  await copyIncluded(location, worktree);

  const shell = {
    cwd: workFolder(location, worktree),
    env: worktreeVariables(worktree, commit),
    signal: AbortSignal.any([
      signal,
      timeLimit(settings.resources.mission_timeout_min, 'Setup ran past mission_timeout_min.'),
    ]),
  };
  // The output may hold secrets, and nobody reads it: the mission that takes the spare runs setup again.
  const run = async (command: string): Promise<ShellResult> => ({
    ...(await runShell(command, shell)),
    tail: '',
  });
  await ensureSetup({ location, worktree, settings: settings.worktree, cleanAt: commit, run });
  // Settles the files that are as new as the index, which every later status would have to read.
  await git(worktree, ['update-index', '-q', '--refresh', '--force-write-index']);
  await keepFreshGitState(worktree);
  await sealSetup(worktree);
  return { state: 'done' };
}

/** Removes a worktree that its mission has let go of, or makes a spare of it. */
export async function retireWorktree(
  job: Job,
  { worktree, teardown, savedAs, asSpare }: RemovalSpec,
): Promise<Ending> {
  const { location } = job;
  const cwd = workFolder(location, worktree);
  if (teardown && existsSync(cwd)) {
    const signal = timeLimit(TEARDOWN_LIMIT_MIN, 'teardown took over five minutes');
    const { ok, ending } = await runShell(teardown, { cwd, env: worktreeVariables(worktree), signal });
    updateStamp(worktree, { setup: undefined });
    if (!ok) throw new FleetError(`teardown failed with ${ending}`);
  }
  await ensureLinked(location, worktree);
  const changes = isCheckedOut(worktree) ? await listChanges(worktree) : [];
  const reason = await reasonToKeep(worktree, savedAs, changes);
  if (reason) throw new FleetError(reason);
  // A file that looks like a leftover of setup or verify may be one that the user made meanwhile.
  if (savedAs && changes.length > 0) await saveRemains(worktree, changes, savedAs);

  // Whatever keeps it from being scrubbed, such as a folder that may not be read, goes with it.
  if (asSpare && (await scrub(worktree).catch(() => false))) {
    job.reporter.record({ isSpare: true });
    return prepareSpare(job, worktree, asSpare);
  }
  await removeWorktree(location, worktree);
  return { state: 'done' };
}
