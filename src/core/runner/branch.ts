import { FleetError } from '../errors.ts';
import { safeName } from '../files.ts';
import { branchTip, createBranch } from '../git/refs.ts';
import type { Origin } from '../state/records.ts';
import { attach, checkOut, isCheckedOut, refuseIfCheckedOut } from '../worktrees/checkout.ts';
import type { RunContext } from './context.ts';
import { findFoundation, mergeCleanHeads } from './foundation.ts';
import { setStrayEditsAside } from './stray-edits.ts';

const NAMES_TO_TRY = 50;

/** Puts a new mission's worktree on its branch, and notes what has yet to be merged in. Gives the branch's name. */
export async function startBranch(run: RunContext): Promise<string> {
  const { location, spec, job } = run;
  const { mission, origin, worktree } = spec;
  const { checkout } = location;

  const { heads, builtOn } = await findFoundation(run);
  const existing = mission.branch && (await tipToContinue(checkout, mission.branch, origin));
  const [start = '', ...toMerge] = existing ? [existing, ...heads] : await mergeCleanHeads(run, heads);

  if (isCheckedOut(worktree)) await setStrayEditsAside(run);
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

/** For a mission whose agent has not begun: the user may have committed a fix for whatever stopped it. */
export async function catchUp(run: RunContext): Promise<void> {
  const { heads, builtOn } = await findFoundation(run);
  if (heads.join() !== run.work.base) run.establish({ toMerge: heads, builtOn, base: undefined });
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
