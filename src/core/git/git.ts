import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { FleetError, hasCode } from '../errors.ts';
import { userEnvironment } from '../process/environment.ts';

export interface GitOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

export interface GitResult {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** Parallel missions share one repository, so two may want a lock, or read a worktree that is half added. */
const CLASH = /\.lock': File exists|could not lock config file|failed to read .*commondir/;
const CLASH_WAITS_MS = [20, 50, 150, 400, 1000];

/** Runs git and gives its output. A failure throws with git's own words. */
export async function git(cwd: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(cwd, args, options);
  if (ok) return stdout;
  const command = args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-c');
  throw new FleetError(`git ${command} failed: ${stderr || stdout}`);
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

function spawnGit(
  cwd: string,
  args: readonly string[],
  { input, env, signal }: GitOptions,
): Promise<GitResult> {
  const quiet = { LANGUAGE: 'en', GIT_TERMINAL_PROMPT: '0', GIT_EDITOR: 'true', GIT_OPTIONAL_LOCKS: '0' };
  const options = { cwd, signal, env: { ...userEnvironment(), ...quiet, ...env }, maxBuffer: Infinity };
  return new Promise((resolve, reject) => {
    const child = execFile('git', args, { ...options, windowsHide: true }, (error, stdout, stderr) => {
      if (hasCode(error, 'ENOENT')) {
        reject(
          new FleetError(existsSync(cwd) ? 'git is not on PATH. Install it.' : `${cwd} does not exist.`),
        );
      } else {
        resolve({ ok: !error, stdout: stdout.replace(/\n$/, ''), stderr: stderr.trim() });
      }
    });
    // Git may exit without reading its input; its status tells the story.
    child.stdin?.on('error', () => {}).end(input);
  });
}
