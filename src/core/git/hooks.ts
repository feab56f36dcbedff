import { git } from './git.ts';

/**
 * Git options that run the hooks of the user's own checkout. A relative `core.hooksPath` would
 * otherwise name a folder of the worktree, which is missing if ignored, and the agent's to edit if not.
 */
export async function userHooks(checkout: string): Promise<string[]> {
  const folder = await git(checkout, ['rev-parse', '--path-format=absolute', '--git-path', 'hooks']);
  return ['-c', `core.hooksPath=${folder}`];
}

export const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null'];
