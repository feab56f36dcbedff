import { execFile } from 'node:child_process';
import { dirname, resolve } from 'node:path';
import { promisify } from 'node:util';
import { platform } from '../../core/process/platform.ts';
import type { AppServer } from './server.ts';

type Projects = Record<string, { trust_level?: string }>;

/**
 * The trust to give one conversation. With none on record, Codex would trust the repository and write
 * that into the user's config. A choice that the user has made in Codex stands.
 */
export async function trustFor(server: AppServer, cwd: string): Promise<Projects> {
  const [roots, { config }] = await Promise.all([
    repositoryRoots(cwd),
    server.request<{ config: { projects?: Projects | null } }>('config/read', {}),
  ]);
  const folders = [cwd, ...roots];
  if (folders.some((folder) => config.projects?.[folder]?.trust_level)) return {};
  return Object.fromEntries(folders.map((folder) => [folder, { trust_level: 'trusted' }]));
}

/** The worktree and the main checkout, or nothing outside a repository. */
async function repositoryRoots(cwd: string): Promise<string[]> {
  const args = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir'];
  const { stdout } = await promisify(execFile)(platform.locate('git'), args, { cwd }).catch(() => ({
    stdout: '',
  }));
  const [worktree, gitDir] = stdout.split('\n');
  return worktree && gitDir ? [resolve(worktree), resolve(dirname(gitDir))] : [];
}
