import type { MissionView } from '../engine/snapshot.ts';
import { FleetError } from '../errors.ts';
import { git, gitList, tryGit } from '../git/git.ts';
import { branchTip, resolveCommit } from '../git/refs.ts';
import { isCheckedOut } from '../worktrees/checkout.ts';
import { snapshotWork } from '../worktrees/snapshots.ts';
import { listWork } from '../worktrees/work.ts';

/** A mission's own work at one moment: all that differs between a commit and a tree. */
export interface Version {
  base: string;
  tree: string;
}

export interface ChangedFile {
  /** From the root. */
  path: string;
  /** Differs from `path` for a file that was renamed. */
  oldPath: string;
  status: 'added' | 'deleted' | 'modified' | 'renamed';
  /** Blob ids, each absent where the file is. */
  before?: string;
  after?: string;
  /** Absent for what is not text: a binary file or a submodule. */
  lines?: { added: number; removed: number };
}

const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
const SUBMODULE_MODE = '160000';

export function worktreeOf({ worktree }: MissionView): string | undefined {
  return worktree && isCheckedOut(worktree) ? worktree : undefined;
}

/** The worktree as it is now, committed or not. Without a worktree, the branch. */
export async function currentVersion(checkout: string, mission: MissionView): Promise<Version> {
  const { id, base, branch, tip, conflicts, state } = mission;
  if (!base) throw new FleetError(`${id} has no changes to review yet.`);
  const worktree = worktreeOf(mission);
  // The name of a merged mission's branch is free for another to take.
  const commit = worktree
    ? await snapshotWork(worktree, await listWork(worktree))
    : ((branch && state !== 'merged' ? await branchTip(checkout, branch) : undefined) ?? tip);
  if (!commit) throw new FleetError(`The worktree and the branch of ${id} are gone.`);
  // What an open merge brings in is not the mission's own.
  const incoming = worktree && conflicts ? await resolveCommit(worktree, 'MERGE_HEAD') : undefined;
  return { base: incoming ?? base, tree: await git(checkout, ['rev-parse', `${commit}^{tree}`]) };
}

export async function changedFiles(checkout: string, { base, tree }: Version): Promise<ChangedFile[]> {
  const fields = await gitList(checkout, ['diff-tree', '-r', '-z', '-M', '--raw', '--numstat', base, tree]);
  const next = (): string => fields.shift() ?? '';

  const entries = [];
  while (fields[0]?.startsWith(':')) {
    const [oldMode, mode, before, after, letter = ''] = next().slice(1).split(' ');
    const status = STATUSES[letter.charAt(0)] ?? 'modified';
    const oldPath = next();
    const file: ChangedFile = {
      path: status === 'renamed' ? next() : oldPath,
      oldPath,
      status,
      before: status === 'added' ? undefined : before,
      after: status === 'deleted' ? undefined : after,
    };
    entries.push({ file, isSubmodule: oldMode === SUBMODULE_MODE || mode === SUBMODULE_MODE });
  }
  // The counts follow in the same order, and a rename's paths are again fields of their own.
  return entries.map(({ file, isSubmodule }) => {
    const [added, removed] = next().split('\t');
    if (file.status === 'renamed') fields.splice(0, 2);
    if (isSubmodule || added === '-') return file;
    return { ...file, lines: { added: Number(added), removed: Number(removed) } };
  });
}

/** What changed between two versions, less the files that only an update from the target touched. */
export async function changedSince(checkout: string, earlier: Version, now: Version): Promise<ChangedFile[]> {
  if (!(await tryGit(checkout, ['cat-file', '-e', earlier.tree])).ok) {
    throw new FleetError('git no longer has what you last reviewed. Review the whole change.');
  }
  const own = await Promise.all([earlier, now].map((version) => changedFiles(checkout, version)));
  const paths = new Set(own.flat().flatMap(({ path, oldPath }) => [path, oldPath]));
  const changed = await changedFiles(checkout, { base: earlier.tree, tree: now.tree });
  return changed.filter(({ path }) => paths.has(path));
}

export async function readBlob(checkout: string, blob: string): Promise<string> {
  // In this form git adds the line end that `git` takes off, so the file's own is kept.
  const output = await git(checkout, ['cat-file', '--batch'], { input: `${blob}\n` });
  const headerEnd = output.indexOf('\n');
  if (headerEnd < 0) throw new FleetError('git no longer has this version of the file.');
  return output.slice(headerEnd + 1);
}
