import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listSome } from '../format.ts';
import { editedCopies } from '../worktrees/include.ts';
import { savedRef, saveWork } from '../worktrees/snapshots.ts';
import { updateStamp } from '../worktrees/stamp.ts';
import { isNestedRepository, listWork } from '../worktrees/work.ts';
import type { RunContext } from './context.ts';

/** A tab that was left open on an earlier mission's file saves into the spare that now has its path. */
export async function setStrayEditsAside(run: RunContext): Promise<void> {
  const { worktree, key, isUsedPath } = run.spec;
  moveEditedCopies(run);
  // The search takes a look at every file, and nobody has had a reason to open a new path.
  if (!isUsedPath) return;
  const edits = (await listWork(worktree)).filter((it) => !isNestedRepository(it));
  if (edits.length === 0) return;
  const ref = savedRef(`before-${key}`);
  await saveWork(worktree, ref);
  updateStamp(worktree, { checkedOut: false, setup: undefined });
  for (const { path, untracked } of edits) if (untracked) rmSync(join(worktree, path));
  run.warn(
    `Its spare worktree had changes, which are now only in ${ref}: ${listSome(edits.map(({ path }) => path))}`,
  );
}

/** A copied file such as `.env` may hold secrets, so it goes beside the worktree and not into a ref. */
function moveEditedCopies(run: RunContext): void {
  const { worktree } = run.spec;
  const paths = editedCopies(worktree);
  if (paths.length === 0) return;
  updateStamp(worktree, { setup: undefined });
  const folder = join(dirname(worktree), '.fleet-set-aside');
  for (const path of paths) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    renameSync(join(worktree, path), join(folder, path));
  }
  run.warn(
    `Its spare worktree had edited copies, which are in ${folder} until it is merged or discarded: ${listSome(paths)}`,
  );
}
