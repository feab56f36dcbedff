import { FleetError } from '../errors.ts';
import { listSome } from '../format.ts';
import { git, gitFailure, tryGit, type GitResult } from '../git/git.ts';
import { NO_HOOKS } from '../git/hooks.ts';
import { isAncestor, resolveCommit } from '../git/refs.ts';
import { operationUnderWay, unmergedFiles, withConflictBlocks } from '../git/status.ts';
import { bridge, holdsAllOf } from '../landing/combine.ts';
import { changedFiles } from '../landing/inspect.ts';
import { readStamp } from '../worktrees/stamp.ts';
import { fillSubmodules } from '../worktrees/submodules.ts';
import { savedRef, saveWork } from '../worktrees/snapshots.ts';
import { dropLeftovers, listWork, stage } from '../worktrees/work.ts';
import type { RunContext } from './context.ts';
import { foundationMessage, originRevision } from './foundation.ts';
import { resolveConflicts } from './prompts.ts';
import { commitLimit } from './time-limits.ts';

/** The run ends with the merge open, for the user to resolve. */
export class LeftToUser extends Error {}

/** Notes that the target's tip is to be merged into a finished mission's branch, and become its base. */
export async function planUpdate(run: RunContext): Promise<void> {
  const { worktree, origin, whole } = run.spec;
  const { base = 'HEAD', toMerge = [] } = run.work;
  if (toMerge.length > 0) return;
  const target = await resolveCommit(worktree, originRevision(origin));
  if (!target) throw new FleetError('Its target branch does not exist.');
  if (await isAncestor(worktree, target, 'HEAD')) return;

  const isPlain = whole || (await holdsAllOf(worktree, target, base));
  const commit = isPlain ? target : await bridge(worktree, target, base);
  run.establish({ toMerge: [commit], nextBase: commit });
}

/** Merges `work.toMerge` into the mission's branch. `askAgent` is given each conflict to resolve. */
export async function mergeIn(run: RunContext, askAgent: (prompt: string) => Promise<void>): Promise<void> {
  const { worktree } = run.spec;
  if (!run.work.conflicts) await undoBrokenMerge(run);
  // An earlier run ended in the middle of a conflict, which the user may have resolved since.
  if ((await operationUnderWay(worktree)) === 'merge') {
    const unmerged = await unmergedFiles(worktree);
    const marked = await withConflictBlocks(worktree, run.work.conflicts ?? unmerged);
    // A binary or a deleted file has no markers, so only a user who took the merge on is trusted to be done.
    await concludeMerge(
      run,
      run.work.isLeftToUser ? marked : [...new Set([...marked, ...unmerged])],
      askAgent,
    );
  }
  for (const commit of run.work.toMerge ?? []) {
    const { ok, stderr } = await merge(run, commit);
    if (ok) continue;
    const conflicts = await unmergedFiles(worktree);
    if (conflicts.length === 0) throw gitFailure('merge', stderr);
    run.establish({ conflicts });
    await concludeMerge(run, conflicts, askAgent);
  }
  run.warn(...(await fillSubmodules(worktree, { signal: run.job.signal })));
  if (run.work.nextBase) run.note('info', "Merged the target's latest work into the branch.");
  const base = run.work.nextBase ?? (await git(worktree, ['rev-parse', 'HEAD']));
  run.establish({ base, toMerge: undefined, nextBase: undefined });
}

/**
 * A git that cannot write its index still leaves the merge open, with nothing merged and nothing in
 * conflict. Committing that would drop all of the other side's work.
 */
async function undoBrokenMerge({ spec: { worktree, key }, work }: RunContext): Promise<void> {
  const other = await resolveCommit(worktree, 'MERGE_HEAD');
  if (!other || !work.toMerge?.includes(other)) return;
  await saveWork(worktree, savedRef(key));
  // By way of the other side, so that the files which the merge had already written go too.
  await git(worktree, ['read-tree', '--reset', '-u', other]);
  await git(worktree, ['reset', '--hard', '--quiet']);
}

async function merge(run: RunContext, commit: string): Promise<GitResult> {
  const { worktree, mission } = run.spec;
  const whateverTheConfig = ['--ff', '--no-autostash', '--no-rerere-autoupdate', '--no-verify-signatures'];
  const command = [
    ...NO_HOOKS,
    'merge',
    ...whateverTheConfig,
    '-m',
    run.work.nextBase ? `Bring ${mission.id} up to date with its target` : foundationMessage(mission.id),
    commit,
  ];
  // Setup may have rewritten a file that the merge changes, such as a lockfile.
  if (readStamp(worktree)?.leftovers)
    await dropLeftovers(worktree, await changedFiles(worktree, 'HEAD', commit));
  return tryGit(worktree, command, { signal: commitLimit(run.job) });
}

async function concludeMerge(
  run: RunContext,
  conflicts: string[],
  askAgent: (prompt: string) => Promise<void>,
): Promise<void> {
  const { worktree, level, errand } = run.spec;
  let files = conflicts;
  for (let attempt = 0; files.length > 0; attempt++) {
    const advice = `It has conflicts in ${listSome(files)}. Resolve them in ${worktree}, and resume it.`;
    if (errand === 'update-by-hand' || level === 'read-only' || attempt > run.verify.retries) {
      run.establish({ isLeftToUser: true });
      throw errand === 'update-by-hand' ? new LeftToUser(advice) : new FleetError(advice);
    }
    await askAgent(resolveConflicts(files));
    files = await withConflictBlocks(worktree, conflicts);
  }
  if ((await operationUnderWay(worktree)) === 'merge') {
    await stage(worktree, await listWork(worktree));
    await git(worktree, [...NO_HOOKS, 'commit', '--no-edit', '--cleanup=strip'], {
      signal: commitLimit(run.job),
    });
  }
  run.establish({ conflicts: undefined, isLeftToUser: undefined });
}
