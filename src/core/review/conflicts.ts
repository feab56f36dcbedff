import { gitList } from '../git/git.ts';

/** The blob of each side of a file that is not resolved yet. A side that lacks the file has none. */
export interface Conflict {
  path: string;
  base?: string;
  mission?: string;
  incoming?: string;
}

/** In the order of git's stage numbers. */
const SIDES = ['base', 'mission', 'incoming'] as const;

export async function listConflicts(worktree: string): Promise<Conflict[]> {
  const conflicts = new Map<string, Conflict>();
  for (const entry of await gitList(worktree, ['ls-files', '--unmerged', '-z'])) {
    const [, blob, stage, path = ''] = /^\d+ (\w+) (\d)\t(.*)/s.exec(entry) ?? [];
    const side = SIDES[Number(stage) - 1];
    if (side) conflicts.set(path, { ...conflicts.get(path), path, [side]: blob });
  }
  return [...conflicts.values()];
}
