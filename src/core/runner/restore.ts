import { FleetError } from '../errors.ts';
import { branchTip, createBranch, isAncestor, resolveCommit } from '../git/refs.ts';
import { attach, checkOut, ensureLinked, isCheckedOut, refuseIfCheckedOut } from '../worktrees/checkout.ts';
import { committedPart, restoreWork, savedRef } from '../worktrees/snapshots.ts';
import type { RunContext } from './context.ts';

interface Saved {
  commit: string;
  /** The last real commit in it. */
  tip: string;
}

/** Brings back a worktree, or a branch, that was discarded or deleted by hand. */
export async function restoreBranch(run: RunContext, branch: string): Promise<void> {
  const { location, spec } = run;
  await ensureLinked(location, spec.worktree);
  const found = await branchTip(location.checkout, branch);
  if (found && isCheckedOut(spec.worktree)) return;

  const commit = await resolveCommit(location.checkout, savedRef(spec.key));
  const saved = commit ? { commit, tip: await committedPart(location.checkout, commit) } : undefined;
  const tip = found ?? (await remakeBranch(run, branch, saved));
  if (!isCheckedOut(spec.worktree)) await remakeWorktree(run, branch, tip, saved);
}

async function remakeBranch(run: RunContext, branch: string, saved?: Saved): Promise<string> {
  const tip = saved && (await isSinceLastDone(run, saved)) ? saved.tip : (run.work.tip ?? run.work.base);
  if (!tip) throw new FleetError(`The branch ${branch} is gone. Discard the mission, and run it again.`);
  await createBranch(run.location.checkout, [branch], tip);
  run.note('warning', `The branch ${branch} was gone. It is back at the last commit that Fleet knew.`);
  return tip;
}

async function remakeWorktree(run: RunContext, branch: string, tip: string, saved?: Saved): Promise<void> {
  const { location, job } = run;
  const { worktree, key } = run.spec;
  await refuseIfCheckedOut(location.checkout, branch, worktree);
  const fits = saved && (await isAncestor(location.checkout, tip, saved.tip));
  const complete = async (): Promise<void> => {
    if (fits && saved.commit !== tip) await restoreWork(worktree, saved.commit);
    await attach(worktree, branch);
  };
  run.warn(...(await checkOut(location, worktree, tip, { signal: job.signal, complete })));
  const source = fits ? 'with the work that it had saved' : 'from its branch';
  run.note('warning', `The worktree was gone. Fleet has made it again, ${source}.`);
  if (saved && !fits && saved.commit !== saved.tip && (await isSinceLastDone(run, saved)))
    run.warn(`What was uncommitted before its branch last moved is only in ${savedRef(key)}.`);
}

/** What was saved before the mission was last done is part of its work by now. */
async function isSinceLastDone({ location, work }: RunContext, saved: Saved): Promise<boolean> {
  return !work.tip || isAncestor(location.checkout, work.tip, saved.tip);
}
