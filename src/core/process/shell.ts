import { firstLine, lastLines } from '../format.ts';
import { userEnvironment } from './environment.ts';
import { platform } from './platform.ts';

export interface ShellOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
}

export interface ShellResult {
  ok: boolean;
  /** How it ended, such as "exit code 1". */
  ending: string;
  /** The end of what it printed. */
  tail: string;
}

const TAIL_LENGTH = 12_000;
const DRAIN_MS = 200;

/** Runs a command of the user's, such as `setup`, in the system's shell. */
export async function runShell(
  command: string,
  { cwd, env, signal, onOutput }: ShellOptions,
): Promise<ShellResult> {
  const { execa } = await import('execa');
  signal?.throwIfAborted();
  const child = execa(command, {
    shell: true,
    cwd,
    env: { ...userEnvironment(), ...env },
    extendEnv: false,
    stdin: 'ignore',
    all: true,
    buffer: false,
    reject: false,
    forceKillAfterDelay: 500,
  });
  const stop = (): void => platform.kill(child, 'SIGTERM');
  signal?.addEventListener('abort', stop);
  let tail = '';
  child.all.setEncoding('utf8').on('data', (text: string) => {
    tail = (tail + text).slice(-TAIL_LENGTH);
    onOutput?.(text);
  });
  // A server that it left in the background would hold the pipes open for ever.
  void child.once('exit', () => {
    setTimeout(() => [child.stdout, child.stderr].forEach((pipe) => pipe.push(null)), DRAIN_MS).unref();
  });
  const { exitCode, signal: killedBy, shortMessage } = await child;
  signal?.removeEventListener('abort', stop);
  signal?.throwIfAborted();
  const ending =
    exitCode === undefined ? (killedBy ?? shortMessage ?? 'no exit code') : `exit code ${exitCode}`;
  return { ok: exitCode === 0, ending, tail };
}

export function describeFailure(what: string, command: string, { ending, tail }: ShellResult): string {
  const said = firstLine(lastLines(tail, 1), 200);
  return `${what} "${firstLine(command)}" failed with ${ending}${said && ` (${said})`}`;
}
