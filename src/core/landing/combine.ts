import { FleetError } from '../errors.ts';
import { git, tryGit } from '../git/git.ts';
import { AS_FLEET } from '../worktrees/snapshots.ts';

export interface Contribution {
  base: string;
  tip: string;
  /** Whether all that the branch holds should land, and not only `base..tip`. */
  whole: boolean;
}

export type Combination =
  { tree: string; conflicts?: never; keepsHistory: boolean } | { conflicts: string[] };

/** Merges a mission's work onto a commit without any worktree. */
export async function combine(cwd: string, onto: string, work: Contribution): Promise<Combination> {
  const keepsHistory = work.whole || (await holdsAllOf(cwd, onto, work.base));
  const natural = keepsHistory ? await mergeTree(cwd, onto, work.tip) : undefined;
  const merged =
    natural && (work.whole || natural.conflicts.length === 0)
      ? natural
      : await mergeTree(cwd, await bridge(cwd, onto, work.base), work.tip);
  return merged.conflicts.length > 0 ? { conflicts: merged.conflicts } : { tree: merged.tree, keepsHistory };
}

/** False once a prerequisite in the base was squashed or discarded, or the target was rewritten. */
export async function holdsAllOf(cwd: string, commit: string, base: string): Promise<boolean> {
  return (await git(cwd, ['rev-list', '--no-merges', '--max-count=1', base, `^${commit}`])) === '';
}

/**
 * A commit with the files of `onto` that descends from `base` too. Merging with it takes `base` as the
 * merge base, which git before 2.40 has no option for.
 */
export function bridge(cwd: string, onto: string, base: string): Promise<string> {
  const parents = [...new Set([onto, base])].flatMap((parent) => ['-p', parent]);
  return git(
    cwd,
    ['commit-tree', '--no-gpg-sign', ...parents, '-m', 'Take over the target', `${onto}^{tree}`],
    { env: AS_FLEET },
  );
}

export async function mergeTree(
  cwd: string,
  ours: string,
  theirs: string,
): Promise<{ tree: string; conflicts: string[] }> {
  const { ok, stdout, stderr } = await tryGit(cwd, [
    'merge-tree',
    '--write-tree',
    '--name-only',
    '--no-messages',
    '-z',
    ours,
    theirs,
  ]);
  const [tree, ...conflicts] = stdout.split('\0').filter(Boolean);
  if (!tree) throw new FleetError(`git merge-tree, which needs git 2.38 or later, failed: ${stderr}`);
  return { tree, conflicts: ok || conflicts.length > 0 ? conflicts : ['the layout of folders'] };
}
