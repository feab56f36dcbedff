import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listSome } from '../format.ts';
import { listChanges } from '../git/status.ts';
import { editedCopies, setCopiesAside } from '../worktrees/edited-copies.ts';
import { savedRef, saveWork } from '../worktrees/snapshots.ts';
import { updateStamp } from '../worktrees/stamp.ts';
import { isNestedRepository, withoutLeftovers } from '../worktrees/work.ts';
import type { RunContext } from './context.ts';

/** A tab that was left open on an earlier mission's file saves into the spare that now has its path. */
export async function setStrayEditsAside(run: RunContext): Promise<void> {
  const { worktree, key, isUsedPath } = run.spec;
  moveEditedCopies(run);
  // The search takes a look at every file, and nobody has had a reason to open a new path.
  if (!isUsedPath) return;
  const changes = await listChanges(worktree);
  const edits = withoutLeftovers(worktree, changes).filter((it) => !isNestedRepository(it));
  if (edits.length === 0) return;
  const ref = savedRef(`before-${key}`);
  await saveWork(worktree, ref, changes);
  updateStamp(worktree, { checkedOut: false, setup: undefined });
  for (const { path, untracked } of edits) if (untracked) rmSync(join(worktree, path));
  run.warn(
    `Its spare worktree had changes, which are now only in ${ref}: ${listSome(edits.map(({ path }) => path))}`,
  );
}

function moveEditedCopies(run: RunContext): void {
  const paths = editedCopies(run.spec.worktree);
  if (paths.length === 0) return;
  const folder = setCopiesAside(run.spec.worktree, paths);
  run.warn(
    `Its spare worktree had edited copies, which are in ${folder} until it is merged or discarded: ${listSome(paths)}`,
  );
}
