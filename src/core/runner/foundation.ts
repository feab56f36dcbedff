import { FleetError } from '../errors.ts';
import { commitTree } from '../git/commit-tree.ts';
import { branchTip, independentCommits, resolveCommit } from '../git/refs.ts';
import { mergeTree } from '../landing/combine.ts';
import type { Origin, Work } from '../state/records.ts';
import type { RunContext } from './context.ts';
import { commitLimit } from './time-limits.ts';

/** The commits that hold the target's tip and all of the prerequisites' work. */
export async function findFoundation({
  location: { checkout },
  spec,
}: RunContext): Promise<{ heads: string[]; builtOn: Work['builtOn'] }> {
  const { origin, prerequisites } = spec;
  const unmerged = prerequisites.flatMap(({ id, branch, tip }) => (branch && tip ? { id, branch, tip } : []));
  const [originTip, ...tips] = await Promise.all([
    resolveCommit(checkout, originRevision(origin)),
    // The user may have added commits of their own to a prerequisite's branch.
    ...unmerged.map(async ({ branch, tip }) => (await branchTip(checkout, branch)) ?? tip),
  ]);
  if (!originTip) {
    const name = 'target' in origin ? origin.target : origin.commit;
    throw new FleetError(`The target branch "${name}" does not exist. Create it, or change target_branch.`);
  }
  return {
    heads: await independentCommits(checkout, [originTip, ...tips]),
    builtOn: Object.fromEntries(unmerged.map(({ id, tip }) => [id, tip])),
  };
}

/** Merges the first commits for as long as none conflicts. That needs no worktree, and so no look at every file. */
export async function mergeCleanHeads(run: RunContext, heads: readonly string[]): Promise<readonly string[]> {
  const [ours, theirs, ...rest] = heads;
  if (!ours || !theirs) return heads;
  const { checkout } = run.location;
  const { tree, conflicts } = await mergeTree(checkout, ours, theirs);
  if (conflicts.length > 0) return heads;
  const commit = { tree, parents: [ours, theirs], message: foundationMessage(run.spec.mission.id) };
  return mergeCleanHeads(run, [await commitTree(checkout, commit, commitLimit(run.job)), ...rest]);
}

export function foundationMessage(missionId: string): string {
  return `Merge the work that ${missionId} builds on`;
}

export function originRevision(origin: Origin): string {
  return 'target' in origin ? `refs/heads/${origin.target}` : origin.commit;
}
