import { join } from 'node:path';
import type { Config } from '../config/types.ts';
import { FleetError } from '../errors.ts';
import { git, gitList } from '../git/git.ts';
import { workFolder, type FleetLocation } from '../location.ts';
import { describeFailure, type ShellResult } from '../process/shell.ts';
import { withFreshCopies } from './include.ts';
import { changedDuring, digestFiles } from './signature.ts';
import { readStamp, updateStamp } from './stamp.ts';
import { listWork, markLeftovers } from './work.ts';

/** A file's time comes from a coarser clock than `Date.now()`. */
const FILE_CLOCK_LAG_MS = 20;

export interface SetupOptions {
  location: FleetLocation;
  worktree: string;
  settings: Config['worktree'];
  /** Set when the worktree holds nobody's work and shows this commit. */
  cleanAt?: string;
  /** Whether Fleet has just merged commits into a mission's worktree. */
  merged?: boolean;
  run: (command: string) => Promise<ShellResult>;
  /** Called when the command has succeeded, for work that can overlap with the look at what it left. */
  onSuccess?: () => void;
}

/** Runs `setup`, unless what it did last time still holds. */
export async function ensureSetup({
  location,
  worktree,
  settings,
  cleanAt,
  merged,
  run,
  onSuccess,
}: SetupOptions): Promise<void> {
  const { setup: command, setup_inputs: globs } = settings;
  const folder = workFolder(location, worktree);
  if (!command) return;

  const last = readStamp(worktree)?.setup;
  if (last?.command === command) {
    if (last.commit === cleanAt && copiedInputs(worktree, folder, globs).length === 0) return;
    const holds =
      globs.length > 0 ? last.inputs === (await digestInputs(worktree, folder, globs)) : !cleanAt && !merged;
    if (holds) return cleanAt ? updateStamp(worktree, { setup: { ...last, commit: cleanAt } }) : undefined;
  }

  updateStamp(worktree, { setup: undefined });
  const work = new Set(cleanAt ? [] : (await listWork(worktree)).map(({ path }) => path));
  const began = Date.now() - FILE_CLOCK_LAG_MS;
  let result: ShellResult;
  try {
    result = await withFreshCopies(location, worktree, () => run(command));
    if (result.ok) onSuccess?.();
  } finally {
    updateStamp(worktree, {
      setupTimes: [...(readStamp(worktree)?.setupTimes ?? []), [began, Date.now() + 1]],
    });
    markLeftovers(
      worktree,
      (await listWork(worktree, { refreshes: cleanAt !== undefined })).filter(({ path }) => !work.has(path)),
    );
  }
  if (!result.ok) {
    const advice = 'Mend worktree.setup in the config, or what it runs, and run the mission again.';
    throw new FleetError(`${describeFailure('Setup', command, result)}. ${advice}`);
  }
  const [commit, inputs] = await Promise.all([
    git(worktree, ['rev-parse', 'HEAD']),
    digestInputs(worktree, folder, globs),
  ]);
  updateStamp(worktree, { setup: { command, commit, inputs } });
}

export function isMadeBySetup(worktree: string, path: string): boolean {
  return changedDuring(worktree, path, readStamp(worktree)?.setupTimes);
}

/** The variables that setup, the agent and verify get. */
export function worktreeVariables(worktree: string, base = '', missionId = ''): NodeJS.ProcessEnv {
  return { FLEET_PORT: String(readStamp(worktree)?.port), FLEET_BASE_SHA: base, FLEET_MISSION_ID: missionId };
}

async function digestInputs(worktree: string, folder: string, globs: readonly string[]): Promise<string> {
  if (globs.length === 0) return '';
  const pathspecs = globs.map((glob) => `:(glob)${glob}`);
  const paths = await gitList(folder, [
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
    '--',
    ...pathspecs,
  ]);
  return digestFiles(folder, [...paths, ...copiedInputs(worktree, folder, globs)]);
}

/** The inputs that name a file which `.worktreeinclude` copied in. Git ignores it, so no commit tells of a change. */
function copiedInputs(worktree: string, folder: string, inputs: readonly string[]): string[] {
  const copies = new Set(
    Object.keys(readStamp(worktree)?.included ?? {}).map((path) => join(worktree, path)),
  );
  return inputs.filter((input) => copies.has(join(folder, input)));
}
