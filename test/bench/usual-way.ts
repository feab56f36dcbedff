import { join } from 'node:path';
import type { Bench } from './measure.ts';
import { NPM_SETUP } from './repositories.ts';

/** The baseline: what a plain script does for a mission. */
export function usualWay(bench: Bench, repo: string) {
  const worktreeOf = ({ id }) => join(bench.sandbox.root, id);
  return {
    addWorktree: (mission, from = 'main') =>
      bench.shell(repo, `git worktree add -q -b ${mission.id} ${worktreeOf(mission)} ${from}`),
    setUpAndRun: (mission) =>
      bench.shell(
        worktreeOf(mission),
        `${NPM_SETUP.setup}; claude -p '${mission.brief}' --permission-mode acceptEdits`,
      ),
    commit: (mission) => bench.shell(worktreeOf(mission), 'git add -A; git commit -qm work'),
    merge: ({ id }) => bench.shell(repo, `git merge -q --no-edit ${id}`),
  };
}
