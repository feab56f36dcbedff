import { FleetError } from '../errors.ts';
import { listSome } from '../format.ts';
import { gitList, tryGit } from '../git/git.ts';
import { guardPathspecs } from '../git/pathspecs.ts';
import { isMadeBySetup } from '../worktrees/setup.ts';
import { readStamp } from '../worktrees/stamp.ts';
import { digestFiles, isUntouched } from '../worktrees/signature.ts';
import type { RunContext } from './context.ts';
import { originRevision } from './foundation.ts';
import type { Requests } from './requests.ts';

/** Packages ship such files by mistake, and no agent looks there. */
const NOT_DEPENDENCIES = ':(top,glob,exclude)**/node_modules/**';

/**
 * An agent runs its hooks and plugins from the worktree, unasked. So a mission's change to one,
 * this mission's or a prerequisite's, needs the user's approval before an agent starts on it.
 */
export async function approveStartupFiles(
  run: RunContext,
  globs: readonly string[],
  requests: Requests,
): Promise<void> {
  if (globs.length === 0 || run.holdsOnlyTheTarget) return;

  const files = await changedStartupFiles(run, globs);
  const digest = digestFiles(run.spec.worktree, files);
  if (files.length === 0 || digest === run.work.approvedStartup) return;

  const title = 'Start the agent although a mission changed files that it runs at start';
  const { decision } = await requests.ask(
    { kind: 'approval', title, detail: files.join('\n') },
    run.job.signal,
  );
  run.job.signal.throwIfAborted();
  if (decision !== 'allow') {
    throw new FleetError(
      `A mission changed what the agent runs at start, and that was not approved: ${listSome(files)}.`,
    );
  }
  run.establish({ approvedStartup: digest });
}

async function changedStartupFiles(run: RunContext, globs: readonly string[]): Promise<string[]> {
  const { worktree, origin } = run.spec;
  const pathspecs = [...guardPathspecs(globs, 'top,glob,icase'), ...guardPathspecs(globs)];
  // The target may be gone by now, or a shallow clone may not reach back to the fork.
  const forkPoint =
    (await tryGit(worktree, ['merge-base', originRevision(origin), 'HEAD'])).stdout ||
    (run.work.base ?? 'HEAD');
  // A worktree that nobody has worked in shows its commit, and need not be searched.
  const range = run.isUnworked ? [forkPoint, 'HEAD'] : [forkPoint];
  const [tracked, untracked] = await Promise.all([
    gitList(run.cwd, [
      'diff',
      '--name-only',
      '-z',
      '--no-relative',
      '--diff-filter=d',
      ...range,
      '--',
      ...pathspecs,
    ]),
    // Ignored files count: an agent loads them all the same.
    run.isUnworked
      ? []
      : gitList(run.cwd, ['ls-files', '-z', '--full-name', '--others', '--', ...pathspecs, NOT_DEPENDENCIES]),
  ]);
  const { included, leftovers } = readStamp(worktree) ?? {};
  return [...tracked, ...untracked.filter((path) => !isMadeBySetup(worktree, path))].filter(
    (path) => !isUntouched(worktree, path, { ...included, ...leftovers }),
  );
}
