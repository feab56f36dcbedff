import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { firstLine } from '../format.ts';
import { git, gitList, tryGit, type GitResult } from '../git/git.ts';
import { listChanges } from '../git/status.ts';

const GITLINK = '160000 ';

export function hasSubmodules(worktree: string): boolean {
  return existsSync(join(worktree, '.gitmodules'));
}

/** Gives a warning for each submodule that stays empty: the mission may well not need it. */
export async function fillSubmodules(
  worktree: string,
  { force, signal }: { force?: boolean; signal?: AbortSignal },
): Promise<string[]> {
  if (!hasSubmodules(worktree)) return [];
  // Unlike --init, this writes nothing to the config that the worktree shares with the user's checkout.
  const update = [
    '-c',
    'submodule.active=.',
    'submodule',
    'update',
    '--recursive',
    ...(force ? ['--force'] : []),
  ];
  const fill = (...paths: string[]): Promise<GitResult> =>
    tryGit(worktree, [...update, '--', ...paths], { signal });
  if ((await fill()).ok) return [];

  // Git gives up on all of them when one fails.
  const warnings: string[] = [];
  for (const path of await listSubmodules(worktree)) {
    const { ok, stderr } = await fill(`:(literal)${path}`);
    signal?.throwIfAborted();
    const cause = /^(?:fatal|error): (.*)/m.exec(stderr)?.[1] ?? stderr;
    if (!ok) warnings.push(`The submodule ${path} could not be filled: ${firstLine(cause, 200)}`);
  }
  return warnings;
}

/** The submodules that hold edits, or commits that no remote has. A committed nested repository is one too. */
export async function submodulesWithWork(worktree: string, among?: readonly string[]): Promise<string[]> {
  const found: string[] = [];
  for (const path of await listSubmodules(worktree)) {
    const folder = join(worktree, path);
    if (among?.includes(path) === false || !existsSync(join(folder, '.git'))) continue;
    if (await holdsWork(folder)) found.push(path);
  }
  return found;
}

async function holdsWork(repository: string): Promise<boolean> {
  // A submodule may be pinned to a commit that is on no branch of its remote, and was fetched by id.
  const fetched = ['--remotes', '--tags', 'FETCH_HEAD'];
  const unpushed = ['rev-list', '--max-count=1', '--ignore-missing', '--all', '--not', ...fetched, '--'];
  const [changes, commit] = await Promise.all([listChanges(repository), git(repository, unpushed)]);
  return changes.length > 0 || commit !== '' || (await submodulesWithWork(repository)).length > 0;
}

async function listSubmodules(worktree: string): Promise<string[]> {
  const entries = await gitList(worktree, ['ls-files', '-z', '--stage']);
  return entries
    .filter((entry) => entry.startsWith(GITLINK))
    .map((entry) => entry.slice(entry.indexOf('\t') + 1));
}
