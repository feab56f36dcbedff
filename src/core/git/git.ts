import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FleetError, hasCode } from '../errors.ts';
import { lastLines } from '../format.ts';
import { userEnvironment } from '../process/environment.ts';
import { platform } from '../process/platform.ts';

export interface GitOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

export interface GitResult {
  ok: boolean;
  /** Whether git itself gave up, as against a hook that refused or a plain "no". */
  fatal: boolean;
  stdout: string;
  stderr: string;
}

/** Parallel missions share one repository, so two may want a lock, or read a worktree that is half added. */
const CLASH = /\.lock': File exists|could not lock config file|failed to read .*commondir/;
const CLASH_WAITS_MS = [20, 50, 150, 400, 1000];
const FATAL_STATUS = 128;
const DRAIN_MS = 200;

/** With the first, git would see no edit in a new worktree. The second is how Fleet's messages are encoded. */
const SETTINGS = ['-c', 'core.ignoreStat=false', '-c', 'i18n.commitEncoding=UTF-8'];

const PREDICTABLE = {
  LANGUAGE: 'en',
  GIT_TERMINAL_PROMPT: '0',
  GIT_EDITOR: 'true',
  GIT_OPTIONAL_LOCKS: '0',
  // Some git front ends export these, and a pathspec that matched nothing would let a guarded file through.
  GIT_LITERAL_PATHSPECS: undefined,
  GIT_GLOB_PATHSPECS: undefined,
  GIT_NOGLOB_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
};

/** Runs git and gives its output. A failure throws with git's own words. */
export async function git(cwd: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(cwd, args, options);
  if (ok) return stdout;
  const command = args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-c');
  throw gitFailure(command, stderr || stdout);
}

export function gitFailure(command: string | undefined, complaint: string): FleetError {
  return new FleetError(
    /tell me who you are|empty ident/.test(complaint)
      ? 'git does not know who you are. Set user.name and user.email with "git config", and try again.'
      : `git ${command} failed: ${lastLines(complaint, 10)}`,
  );
}

/** For a command that was given `-z`. */
export async function gitList(cwd: string, args: readonly string[], options?: GitOptions): Promise<string[]> {
  return (await git(cwd, args, options)).split('\0').filter(Boolean);
}

/** For a command whose failure is an answer. */
export async function tryGit(
  cwd: string,
  args: readonly string[],
  options: GitOptions = {},
): Promise<GitResult> {
  let result = await spawnGit(cwd, args, options);
  for (const wait of CLASH_WAITS_MS) {
    if (result.ok || !CLASH.test(result.stderr)) break;
    await sleep(wait);
    result = await spawnGit(cwd, args, options);
  }
  return result;
}

/** In any letter case, since the disk may ignore that. */
export async function isTracked(path: string): Promise<boolean> {
  return (
    existsSync(dirname(path)) &&
    (await tryGit(dirname(path), ['ls-files', '--error-unmatch', `:(icase)${basename(path)}`])).ok
  );
}

function spawnGit(
  cwd: string,
  args: readonly string[],
  { input, env, signal }: GitOptions,
): Promise<GitResult> {
  const options = { cwd, signal, env: { ...userEnvironment(), ...PREDICTABLE, ...env }, maxBuffer: Infinity };
  return new Promise((resolve, reject) => {
    const child = execFile(
      platform.locate('git'),
      [...SETTINGS, ...(platform.gitOptions ?? []), ...args],
      { ...options, windowsHide: true },
      (error, stdout, stderr) => {
        if (error && signal?.reason instanceof FleetError) {
          reject(signal.reason);
        } else if (hasCode(error, 'ENOENT')) {
          reject(
            new FleetError(
              existsSync(cwd)
                ? `git is not on PATH (${process.env.PATH}). Install it.`
                : `${cwd} does not exist.`,
            ),
          );
        } else {
          const fatal = error?.code === FATAL_STATUS;
          resolve({ ok: !error, fatal, stdout: stdout.replace(/\n$/, ''), stderr: stderr.trim() });
        }
      },
    );
    // What a hook leaves in the background would hold this pipe open for ever.
    child.once('exit', () => setTimeout(() => child.stderr?.destroy(), DRAIN_MS).unref());
    // Git may exit without reading its input; its status tells the story.
    child.stdin?.on('error', () => {}).end(input);
  });
}
