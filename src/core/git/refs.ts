import { FleetError } from '../errors.ts';
import { git, tryGit } from './git.ts';

export async function resolveCommit(cwd: string, revision: string): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(cwd, ['rev-parse', '--verify', '--quiet', `${revision}^{commit}`]);
  return ok ? stdout : undefined;
}

export function branchTip(cwd: string, branch: string): Promise<string | undefined> {
  return resolveCommit(cwd, `refs/heads/${branch}`);
}

export interface Head {
  commit: string;
  /** Absent when HEAD is detached. */
  branch?: string;
}

export async function readHead(cwd: string): Promise<Head> {
  const [commit = '', ref = ''] = (
    await git(cwd, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'])
  ).split('\n');
  return { commit, branch: /^refs\/heads\/(.+)/.exec(ref)?.[1] };
}

export async function isAncestor(cwd: string, ancestor: string, descendant: string): Promise<boolean> {
  return (
    ancestor === descendant || (await tryGit(cwd, ['merge-base', '--is-ancestor', ancestor, descendant])).ok
  );
}

/** Leaves out each commit that another of them already holds, and keeps the order. */
export async function independentCommits(cwd: string, commits: readonly string[]): Promise<string[]> {
  const distinct = [...new Set(commits)];
  if (distinct.length < 2) return distinct;
  const independent = await git(cwd, ['merge-base', '--independent', ...distinct]);
  return distinct.filter((commit) => independent.includes(commit));
}

/** The checkout or worktree that has the branch checked out, if any. */
export async function whereCheckedOut(cwd: string, branch: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  // The name of a branch that does not exist still matches those below it.
  const found = await git(cwd, ['for-each-ref', '--format=%(refname) %(worktreepath)', ref]);
  return (found.startsWith(`${ref} `) && found.slice(ref.length + 1)) || undefined;
}

/** Takes the first of the names that is free, and gives it. It never moves a branch that exists. */
export async function createBranch(cwd: string, names: readonly string[], commit: string): Promise<string> {
  let refusal: string | undefined;
  for (const name of names) {
    const create = ['update-ref', '-m', 'fleet: start', `refs/heads/${name}`, commit, ''];
    const { ok, stderr } = await tryGit(cwd, create);
    if (ok) return name;
    refusal = stderr;
  }
  throw new FleetError(`git cannot create the branch ${names[0]}: ${refusal}`);
}
