import { execFileSync, type ChildProcessByStdio } from 'node:child_process';
import { createWriteStream, existsSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import { findProgram, type Cli } from '../adapter/cli.ts';
import type { Account } from '../adapter/contract.ts';
import { deferred, whenAborted } from '../adapter/deferred.ts';
import { AgentError } from '../adapter/failure.ts';
import { platform } from './platform.ts';

export interface Launch {
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  account?: Account;
  /** Once it aborts, the agent has a moment to wind up, and is then ended by force. */
  signal: AbortSignal;
  /** Its input never ends, even if this process is killed. Windows has no such pipe. */
  endlessInput?: boolean;
}

type Child = ChildProcessByStdio<Writable | null, Readable, Readable>;

/** How long each way of ending gets before the next: closed input, then SIGTERM, then SIGKILL. */
const patienceMs = { stopping: 500, finished: 2000 };
/** A command that outlives the agent can hold its pipes open. */
const DRAIN_MS = 250;
const STDERR_TAIL_LENGTH = 4000;

/** An agent's program with piped input and output. Its own children are left to the runner's sweep. */
export class AgentProcess {
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Resolves with the exit code, or the signal's name, once the output has been read. */
  readonly exited: Promise<number | string>;

  private readonly cli: Cli;
  private readonly child: Child;
  private stderr = '';
  private spoke = false;

  constructor(cli: Cli, { args, cwd, env, account, signal, endlessInput }: Launch) {
    const program = findProgram(cli, account);
    if (!existsSync(cwd))
      throw new AgentError('other', `${cli.title} cannot start: the folder ${cwd} does not exist.`);
    const fd = endlessInput && platform.isPosix ? openEndlessPipe() : undefined;
    const child = spawn(program, args, { cwd, env, stdio: [fd, 'pipe', 'pipe'], windowsHide: true }) as Child;
    this.cli = cli;
    this.child = child;
    this.stdin = child.stdin ?? createWriteStream('', { fd });
    this.stdout = child.stdout;

    const exit = deferred<number | string>();
    this.exited = exit.promise;
    child.on('error', (error) => (this.stderr += error.message));
    child.on('close', (code, killedBy) => exit.resolve(code ?? String(killedBy)));
    child.on('exit', () =>
      this.after(DRAIN_MS, () => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy())),
    );
    void this.exited.then(() => this.stdin.destroy());
    // Writing to an agent that has gone is reported by its exit.
    this.stdin.on('error', () => {});
    child.stdout.once('data', () => (this.spoke = true));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_TAIL_LENGTH);
    });
    void whenAborted(signal).then(() => this.escalate(patienceMs.stopping));
  }

  /** Writes one line of JSON. */
  send(message: object): void {
    if (this.stdin.writable) this.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Waits for `work`, and fails with the agent's own complaint if it exits first. */
  until<T>(work: Promise<T>): Promise<T> {
    return Promise.race([work, this.exited.then((exit) => Promise.reject(this.earlyExit(exit)))]);
  }

  /** Closes the agent's input and waits for it to exit, by force if it lingers. */
  async close(): Promise<void> {
    this.stdin.end();
    this.escalate(patienceMs.finished);
    await this.exited;
  }

  private escalate(patience: number): void {
    this.after(patience, () => platform.kill(this.child, 'SIGTERM'));
    this.after(2 * patience, () => platform.kill(this.child, 'SIGKILL'));
  }

  private after(ms: number, action: () => void): void {
    const timer = setTimeout(action, ms);
    void this.exited.then(() => clearTimeout(timer));
  }

  private earlyExit(exit: number | string): AgentError {
    const { title, install, minVersion } = this.cli;
    if (typeof exit === 'string') return new AgentError('died', `${title} was ended by ${exit}.`);
    const stderr = stripVTControlCharacters(this.stderr).trim();
    const complaint = stderr.split('\n').slice(-5).join(' ') || 'It printed no error.';
    if (this.spoke) return new AgentError('died', `${title} exited early with code ${exit}. ${complaint}`);

    const rejected =
      /^.*(unknown option|unexpected argument|unrecognized subcommand|argument .* is invalid).*$/im.exec(
        stderr,
      );
    const message = rejected
      ? `${title} rejected its arguments (${rejected[0].trim()}). If it is ${minVersion ? `older than ${minVersion}` : 'out of date'}, update it with: ${install}`
      : `${title} could not start (exit code ${exit}). ${complaint}`;
    return new AgentError('unavailable', message);
  }
}

/** Whoever reads this pipe also holds it open for writing, and so never comes to its end. */
function openEndlessPipe(): number {
  const folder = mkdtempSync(join(tmpdir(), 'fleet-input-'));
  try {
    const path = join(folder, 'pipe');
    execFileSync('mkfifo', [path]);
    return openSync(path, 'r+');
  } finally {
    rmSync(folder, { recursive: true });
  }
}
