import { git, tryGit } from './git.ts';

interface NewCommit {
  tree: string;
  parents: readonly string[];
  message: string;
}

/** Makes a commit as the user, with no worktree and no hooks. */
export async function commitTree(
  cwd: string,
  { tree, parents, message }: NewCommit,
  signal: AbortSignal,
): Promise<string> {
  // Unlike `git commit`, commit-tree does not read this setting itself.
  const signs = (await tryGit(cwd, ['config', '--type=bool', 'commit.gpgSign'])).stdout === 'true';
  const flags = [...(signs ? ['--gpg-sign'] : []), ...parents.flatMap((parent) => ['-p', parent])];
  return git(cwd, ['commit-tree', ...flags, tree], { input: `${message}\n`, signal });
}
