import { FleetError } from '../errors.ts';
import { listSome } from '../format.ts';
import { git, tryGit } from '../git/git.ts';
import { NO_HOOKS } from '../git/hooks.ts';
import { operationUnderWay, unmergedFiles } from '../git/status.ts';
import { fillSubmodules } from '../worktrees/checkout.ts';
import { listWork, stage } from '../worktrees/work.ts';
import type { RunContext } from './context.ts';
import { resolveConflicts } from './prompts.ts';

/** Merges `work.toMerge` into the mission's branch. `askAgent` is given each conflict to resolve. */
export async function mergeIn(run: RunContext, askAgent: (prompt: string) => Promise<void>): Promise<void> {
  const { worktree } = run.spec;
  for (const commit of run.work.toMerge ?? []) {
    // An earlier run may have ended in the middle of a conflict.
    if ((await operationUnderWay(worktree)) === 'merge') await concludeMerge(run, askAgent);

    const message = `Merge the work that ${run.spec.mission.id} builds on`;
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
    if ((await unmergedFiles(worktree)).length === 0) throw new FleetError(`git merge failed: ${stderr}`);
    await concludeMerge(run, askAgent);
  }
  await fillSubmodules(worktree, run.job.signal);
  run.establish({ toMerge: [], base: run.work.base ?? (await git(worktree, ['rev-parse', 'HEAD'])) });
}

async function concludeMerge(run: RunContext, askAgent: (prompt: string) => Promise<void>): Promise<void> {
  const { worktree, level } = run.spec;
  let files = await unmergedFiles(worktree);
  for (let attempt = 0; files.length > 0; attempt++) {
    if (level === 'read-only' || attempt > run.verify.retries) {
      throw new FleetError(
        `The work that it builds on conflicts in ${listSome(files)}. Resolve that in its worktree, and resume it.`,
      );
    }
    await askAgent(resolveConflicts(files));
    files = await filesWithMarkers(worktree, files);
  }
  if ((await operationUnderWay(worktree)) !== 'merge') return;
  await stage(worktree, await listWork(worktree));
  await git(worktree, [...NO_HOOKS, 'commit', '--no-edit', '--cleanup=strip'], { signal: run.job.signal });
}

async function filesWithMarkers(worktree: string, files: readonly string[]): Promise<string[]> {
  const grep = ['--literal-pathspecs', 'grep', '-lzE', '^(<{7}|>{7}) ', '--', ...files];
  return [...new Set((await tryGit(worktree, grep)).stdout.split('\0').filter(Boolean))];
}
