import { FleetError } from '../errors.ts';
import { listSome } from '../format.ts';
import { git, tryGit } from '../git/git.ts';
import { NO_HOOKS } from '../git/hooks.ts';
import { isAncestor, resolveCommit } from '../git/refs.ts';
import { operationUnderWay, unmergedFiles } from '../git/status.ts';
import { bridge, holdsAllOf } from '../landing/combine.ts';
import { fillSubmodules } from '../worktrees/checkout.ts';
import { listWork, stage } from '../worktrees/work.ts';
import { originRevision } from './branch.ts';
import type { RunContext } from './context.ts';
import { resolveConflicts } from './prompts.ts';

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
  const { worktree, mission } = run.spec;
  // An earlier run ended in the middle of a conflict, which the user may have resolved since.
  if ((await operationUnderWay(worktree)) === 'merge') {
    await concludeMerge(
      run,
      await withMarkers(worktree, run.work.conflicts ?? (await unmergedFiles(worktree))),
      askAgent,
    );
  }
  for (const commit of run.work.toMerge ?? []) {
    const message = `Merge the work that ${mission.id} builds on`;
    const merge = [
      ...NO_HOOKS,
      'merge',
      '--ff',
      '--no-autostash',
      '--no-verify-signatures',
      '-m',
      message,
      commit,
    ];
    const { ok, stderr } = await tryGit(worktree, merge, { signal: run.job.signal });
    if (ok) continue;
    const conflicts = await unmergedFiles(worktree);
    if (conflicts.length === 0) throw new FleetError(`git merge failed: ${stderr}`);
    run.establish({ conflicts });
    await concludeMerge(run, conflicts, askAgent);
  }
  await fillSubmodules(worktree, run.job.signal);
  const base = run.work.nextBase ?? (await git(worktree, ['rev-parse', 'HEAD']));
  run.establish({ base, toMerge: undefined, nextBase: undefined });
}

async function concludeMerge(
  run: RunContext,
  conflicts: string[],
  askAgent: (prompt: string) => Promise<void>,
): Promise<void> {
  const { worktree, level, errand } = run.spec;
  let files = conflicts;
  for (let attempt = 0; files.length > 0; attempt++) {
    const advice = `It has conflicts in ${listSome(files)}. Resolve them in its worktree, and resume it.`;
    if (errand === 'update-by-hand') throw new LeftToUser(advice);
    if (level === 'read-only' || attempt > run.verify.retries) throw new FleetError(advice);
    await askAgent(resolveConflicts(files));
    files = await withMarkers(worktree, conflicts);
  }
  if ((await operationUnderWay(worktree)) === 'merge') {
    await stage(worktree, await listWork(worktree));
    await git(worktree, [...NO_HOOKS, 'commit', '--no-edit', '--cleanup=strip'], { signal: run.job.signal });
  }
  run.establish({ conflicts: undefined });
}

async function withMarkers(worktree: string, files: readonly string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const grep = ['--literal-pathspecs', 'grep', '-lzE', '^(<{7}|>{7}) ', '--', ...files];
  return [...new Set((await tryGit(worktree, grep)).stdout.split('\0').filter(Boolean))];
}
