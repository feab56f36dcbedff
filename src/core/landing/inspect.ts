import { listSome } from '../format.ts';
import { gitList, tryGit } from '../git/git.ts';
import { withNewMarkers } from '../git/markers.ts';
import { guardPathspecs } from '../git/pathspecs.ts';
import { isCheckedOut } from '../worktrees/checkout.ts';
import { readStamp } from '../worktrees/stamp.ts';
import { submodulesWithWork } from '../worktrees/submodules.ts';
import type { Contribution } from './combine.ts';

export interface Inspection extends Contribution {
  worktree?: string;
  /** The files of the user's checkout that `.worktreeinclude` matches now. */
  included: readonly string[];
  /** Globs of files whose change only a person may merge. Empty when a person asked for the merge. */
  guarded: readonly string[];
}

export function changedFiles(
  cwd: string,
  from: string,
  to: string,
  pathspecs: readonly string[] = [],
): Promise<string[]> {
  return gitList(cwd, [
    'diff',
    '--name-only',
    '--no-renames',
    '--no-relative',
    '--ignore-submodules=none',
    '-z',
    from,
    to,
    '--',
    ...pathspecs,
  ]);
}

/** Says why a mission's work must not leave its branch as it is, if there is a reason. */
export async function objectionTo(
  checkout: string,
  target: string,
  work: Inspection,
): Promise<string | undefined> {
  const { tip, worktree, guarded } = work;
  const base = work.whole ? (await tryGit(checkout, ['merge-base', target, tip])).stdout : work.base;
  if (!base) return 'It shares no history with the target. If this is a shallow clone, deepen it.';

  const copies = await committedCopies(checkout, target, work);
  if (copies.length > 0) {
    return `Its commits hold files that .worktreeinclude copied in: ${listSome(copies)}. Rewrite the branch without them.`;
  }

  const marked = await withNewMarkers(checkout, base, tip);
  if (marked.length > 0) return `It holds conflict markers, in ${listSome(marked)}.`;

  const stranded = worktree && isCheckedOut(worktree) ? await strandedSubmodules(worktree, base, tip) : [];
  if (stranded.length > 0) {
    return `It needs work that only its worktree has, in the submodule ${listSome(stranded)}. Push that first.`;
  }

  const sensitive =
    guarded.length > 0 ? await changedFiles(checkout, base, tip, guardPathspecs(guarded)) : [];
  return sensitive.length > 0
    ? `Only a person may merge a change to ${listSome(sensitive)}. Review it, and merge it yourself.`
    : undefined;
}

/** The worktree that got the copies may be gone, and the list may have changed since, so both are asked. */
async function committedCopies(
  checkout: string,
  target: string,
  { tip, worktree, included }: Inspection,
): Promise<string[]> {
  const committed = async (paths: readonly string[], ...filter: string[]): Promise<string[]> => {
    if (paths.length === 0) return [];
    const input = [tip, `^${target}`, '--', ...paths.map((path) => `:(literal)${path}`), ''].join('\n');
    const namesOnly = [
      '--format=',
      '--name-only',
      '-z',
      '--no-show-signature',
      '--no-follow',
      '--no-renames',
    ];
    const everyCommit = ['--full-history', '--root', '--diff-merges=combined', '--stdin'];
    return gitList(checkout, ['log', ...namesOnly, ...filter, ...everyCommit], { input });
  };
  const stamped = await committed(Object.keys((worktree && readStamp(worktree)?.included) ?? {}));
  // The user's checkout may ignore a file that the target tracks, and a change to that is no copy.
  const listed = await committed(included, '--diff-filter=A');
  return [...new Set([...stamped, ...listed])];
}

/** The target must never point a submodule at a commit that nobody else can fetch. */
async function strandedSubmodules(worktree: string, base: string, tip: string): Promise<string[]> {
  const fields = await gitList(worktree, ['diff-tree', '-r', '-z', '--ignore-submodules=none', base, tip]);
  const moved = fields.filter((_path, index) => /^:\d+ 160000 /.test(fields[index - 1] ?? ''));
  return moved.length > 0 ? submodulesWithWork(worktree, moved) : [];
}
