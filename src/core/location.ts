import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { configPath } from './config/files.ts';
import { UsageError } from './errors.ts';
import { safeName, shortHash } from './files.ts';
import { tryGit } from './git/git.ts';
import { readStamp } from './worktrees/stamp.ts';

/** Where one fleet lives. All paths are absolute. */
export interface FleetLocation {
  /** The folder that holds `.fleet/`. */
  folder: string;
  /** The root of the user's checkout. */
  checkout: string;
  gitDir: string;
  /** Holds the journal and the transcripts, inside the git folder. */
  stateDir: string;
  /** Holds worktrees and accounts, outside the repository. */
  home: string;
  /** The mission's worktree that the search began in, if it did. */
  openedWorktree?: string;
}

/** Finds the fleet that `start` belongs to: the nearest one above it, or the owner of its worktree. */
export async function locateFleet(start: string): Promise<FleetLocation> {
  const { checkout, gitDir, commonDir, hasCommit } = await findRepository(start);
  const owner = readStamp(checkout)?.fleet;
  if (owner) return { ...(await locateFleet(owner)), openedWorktree: checkout };

  const folder = findConfigFolder(realpathSync.native(start), checkout);
  if (!hasCommit) {
    throw new UsageError(`${checkout} has no commit for missions to start from. Make a first commit.`);
  }
  // A monorepo's fleets, and those of the user's own linked worktrees, share a git folder.
  const identity = join(relative(commonDir, gitDir), relative(checkout, folder));
  const name = identity === '.' ? 'root' : `${safeName(identity)}-${shortHash(identity)}`;
  return { folder, checkout, gitDir, stateDir: join(commonDir, 'fleet', name), home: fleetHome() };
}

/** The folder whose config applies at `start`. Reading a config needs no repository. */
export async function findFleetFolder(start: string): Promise<string> {
  const checkout = await findRepository(start).then(
    (found) => found.checkout,
    () => undefined,
  );
  return (
    (checkout && readStamp(checkout)?.fleet) ||
    findConfigFolder(realpathSync.native(start), checkout ?? start)
  );
}

export function fleetHome(): string {
  return resolve(process.env.FLEET_HOME || join(homedir(), '.fleet'));
}

/** Where work happens in a worktree: at the same depth as `.fleet/` in the user's checkout. */
export function workFolder({ folder, checkout }: FleetLocation, worktree: string): string {
  return join(worktree, relative(checkout, folder));
}

interface Repository {
  checkout: string;
  gitDir: string;
  commonDir: string;
  hasCommit: boolean;
}

export async function findRepository(start: string): Promise<Repository> {
  const paths = ['--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
  const { ok, stdout, stderr } = await tryGit(start, ['rev-parse', ...paths, '--verify', '--quiet', 'HEAD']);
  const [checkout, gitDir, commonDir] = stdout.split('\n');
  // A git that does not know an option of rev-parse prints it back.
  if (checkout === paths[0]) throw new UsageError('This git is too old. Install git 2.38 or later.');
  if (checkout && gitDir && commonDir)
    return { checkout: resolve(checkout), gitDir, commonDir, hasCommit: ok };
  throw new UsageError(
    stderr.includes('not a git repository')
      ? `${start} is not in a git repository. Run "git init" and make a first commit.`
      : `git cannot open ${start}: ${stderr}`,
  );
}

function findConfigFolder(start: string, checkout: string): string {
  for (let folder = start; ; folder = dirname(folder)) {
    if (existsSync(configPath(folder, 'shared')) || existsSync(configPath(folder, 'local'))) return folder;
    if (folder === checkout || folder === dirname(folder)) {
      throw new UsageError(`There is no .fleet/config.yml in or above ${start}. Run "fleet init".`);
    }
  }
}
