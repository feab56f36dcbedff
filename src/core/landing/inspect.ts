import { listSome } from '../format.ts';
import { git, gitList, tryGit } from '../git/git.ts';
import { readStamp } from '../worktrees/stamp.ts';
import type { Contribution } from './combine.ts';

export interface Inspection extends Contribution {
  worktree?: string;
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
  const base = work.whole ? await git(checkout, ['merge-base', target, tip]) : work.base;

  const copies = Object.keys((worktree && readStamp(worktree)?.included) ?? {});
  if (copies.length > 0) {
    const input = [tip, `^${target}`, '--', ...copies.map((path) => `:(literal)${path}`), ''].join('\n');
    const committed = await gitList(
      checkout,
      ['log', '--format=', '--name-only', '--full-history', '-z', '--stdin'],
      { input },
    );
    if (committed.length > 0) {
      return `Its commits hold files that .worktreeinclude copied in: ${listSome([...new Set(committed)])}. Rewrite the branch without them.`;
    }
  }

  const markers = await tryGit(checkout, ['-c', 'core.quotePath=false', 'diff', '--check', base, tip]);
  const marked = await withConflictBlocks(
    checkout,
    tip,
    [...markers.stdout.matchAll(/^(.+):\d+: leftover conflict marker$/gm)].map(([, file = '']) => file),
  );
  if (marked.length > 0) return `It holds conflict markers, in ${listSome(marked)}.`;

  const sensitive =
    guarded.length > 0
      ? await changedFiles(
          checkout,
          base,
          tip,
          guarded.map((glob) => `:(glob,icase)${glob}`),
        )
      : [];
  return sensitive.length > 0
    ? `Only a person may merge a change to ${listSome(sensitive)}. Review it, and merge it yourself.`
    : undefined;
}

/** Git's own check also takes the underline of a heading for a marker. */
async function withConflictBlocks(checkout: string, tip: string, suspects: string[]): Promise<string[]> {
  if (suspects.length === 0) return [];
  const grep = ['--literal-pathspecs', 'grep', '-lzE', '^(<{7}|>{7}) ', tip, '--', ...new Set(suspects)];
  return (await tryGit(checkout, grep)).stdout
    .split('\0')
    .flatMap((match) => match.slice(tip.length + 1) || []);
}
