import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { FleetError } from '../errors.ts';
import { safeName } from '../files.ts';
import { listSome } from '../format.ts';
import { branchTip, createBranch, isAncestor, resolveCommit } from '../git/refs.ts';
import type { Origin } from '../state/records.ts';
import { attach, checkOut, ensureLinked, isCheckedOut, refuseIfCheckedOut } from '../worktrees/checkout.ts';
import { updateStamp } from '../worktrees/stamp.ts';
import { committedPart, restoreWork, savedRef, saveWork } from '../worktrees/snapshots.ts';
import { isNestedRepository, listWork } from '../worktrees/work.ts';
import type { RunContext } from './context.ts';
import { findFoundation, mergeCleanHeads } from './foundation.ts';

const NAMES_TO_TRY = 50;

/** Puts a new mission's worktree on its branch, and notes what has yet to be merged in. Gives the branch's name. */
export async function startBranch(run: RunContext): Promise<string> {
  const { location, spec, job } = run;
  const { mission, origin, worktree } = spec;
  const { checkout } = location;

  const { heads, builtOn } = await findFoundation(run);
  const existing = mission.branch && (await tipToContinue(checkout, mission.branch, origin));
  const [start = '', ...toMerge] = existing ? [existing, ...heads] : await mergeCleanHeads(run, heads);

  if (spec.isUsedPath) await setStrayEditsAside(run);
  run.warn(...(await checkOut(location, worktree, start, { signal: job.signal })));
  const names = mission.branch ? [mission.branch] : defaultNames(mission.id);
  const branch = (existing && mission.branch) || (await createBranch(checkout, names, start));
  await attach(worktree, branch);

  run.isUnworked = toMerge.length === 0;
  run.establish({
    branch,
    ownsBranch: !existing,
    toMerge,
    builtOn,
    base: toMerge.length > 0 ? undefined : start,
  });
  return branch;
}

/** A tab that was left open on an earlier mission's file saves into the spare that now has its path. */
async function setStrayEditsAside(run: RunContext): Promise<void> {
  const { worktree, key } = run.spec;
  const edits = isCheckedOut(worktree)
    ? (await listWork(worktree)).filter((it) => !isNestedRepository(it))
    : [];
  if (edits.length === 0) return;
  const ref = savedRef(`before-${key}`);
  await saveWork(worktree, ref);
  updateStamp(worktree, { checkedOut: false, setup: undefined });
  for (const { path, untracked } of edits) if (untracked) rmSync(join(worktree, path));
  run.warn(
    `Its spare worktree had changes, which are now only in ${ref}: ${listSome(edits.map(({ path }) => path))}`,
  );
}

/** For a mission whose agent has not begun: the user may have committed a fix for whatever stopped it. */
export async function catchUp(run: RunContext): Promise<void> {
  const { heads, builtOn } = await findFoundation(run);
  if (heads.join() !== run.work.base) run.establish({ toMerge: heads, builtOn, base: undefined });
}

/** Brings back a worktree, or a branch, that was discarded or deleted by hand. */
export async function restoreBranch(run: RunContext, branch: string): Promise<void> {
  const { location, spec, work, job } = run;
  const { checkout } = location;
  const { worktree } = spec;
  await ensureLinked(location, worktree);
  const ref = savedRef(spec.key);
  const [tip, saved] = await Promise.all([branchTip(checkout, branch), resolveCommit(checkout, ref)]);
  if (tip && isCheckedOut(worktree)) return;

  const commit =
    tip ?? (await latestOf(checkout, saved && (await committedPart(checkout, saved)), work.tip)) ?? work.base;
  if (!commit) throw new FleetError(`The branch ${branch} is gone. Discard the mission, and run it again.`);
  if (!tip) {
    await createBranch(checkout, [branch], commit);
    run.note('warning', `The branch ${branch} was gone. It is back at the last commit that Fleet knew.`);
  }
  if (isCheckedOut(worktree)) return;

  await refuseIfCheckedOut(checkout, branch, worktree);
  const isSavedOnTop = saved && (await isAncestor(checkout, commit, saved));
  const complete = async (): Promise<void> => {
    if (isSavedOnTop && saved !== commit) await restoreWork(worktree, saved);
    await attach(worktree, branch);
  };
  run.warn(...(await checkOut(location, worktree, commit, { signal: job.signal, complete })));
  run.note('warning', `The worktree was gone. Fleet has made it again${isSavedOnTop ? ', with the work that it had saved' : ''}.`);
  if (saved && !isSavedOnTop && !(await isAncestor(checkout, saved, commit)))
    run.warn(`Its worktree was made again. What was uncommitted before its branch last moved is only in ${ref}.`);
}

async function tipToContinue(checkout: string, branch: string, origin: Origin): Promise<string | undefined> {
  if ('target' in origin && origin.target === branch) {
    throw new FleetError(`The mission's branch, ${branch}, is its target too. Give it a branch of its own.`);
  }
  await refuseIfCheckedOut(checkout, branch);
  return branchTip(checkout, branch);
}

/** The second form serves where a branch named `fleet` rules out the first. */
function defaultNames(id: string): string[] {
  const name = safeName(id);
  const numbered = Array.from({ length: NAMES_TO_TRY }, (_, index) =>
    index ? `${name}-${index + 1}` : name,
  );
  return ['fleet/', 'fleet-'].flatMap((prefix) => numbered.map((it) => prefix + it));
}

async function latestOf(checkout: string, saved?: string, tip?: string): Promise<string | undefined> {
  if (!saved || !tip) return saved ?? tip;
  return (await isAncestor(checkout, tip, saved)) ? saved : tip;
}
