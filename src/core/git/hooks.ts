import { git } from './git.ts';

export const NO_HOOKS = hooksIn('/dev/null');

/**
 * Git options that run the hooks of the user's own checkout. A relative `core.hooksPath` would
 * otherwise name a folder of the worktree, which is missing if ignored, and the agent's to edit if not.
 */
export async function userHooks(checkout: string): Promise<string[]> {
  return hooksIn(await hooksFolder(checkout));
}

export function hooksFolder(checkout: string): Promise<string> {
  return git(checkout, ['rev-parse', '--path-format=absolute', '--git-path', 'hooks']);
}

/** Also holds off git's housekeeping, which would start in the background and be swept away half done. */
export function hooksIn(folder: string): string[] {
  return ['-c', `core.hooksPath=${folder}`, '-c', 'maintenance.auto=false'];
}
