import { spawn, type ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { markerText, programEnvironment } from './environment.ts';

export type Program = 'runner' | 'probe' | 'standby';

export interface DetachOptions {
  cwd: string;
  jobId?: string;
  /** Default: this process's. */
  environment?: NodeJS.ProcessEnv;
  /** A file descriptor for what it prints, such as the stack of a crash. */
  output?: number;
}

/** Starts one of Fleet's programs so that it outlives this process. It reads its orders from stdin. */
export function startDetached(
  programs: string,
  program: Program,
  { cwd, jobId, environment, output }: DetachOptions,
  start: typeof spawn = spawn,
): ChildProcess {
  // The marker is an argument too, since Windows shows no process's environment.
  const args = [programPath(programs, program), ...(jobId ? [markerText(jobId)] : [])];
  const child = start(process.execPath, args, {
    cwd,
    env: programEnvironment(jobId, environment),
    detached: true,
    windowsHide: true,
    stdio: ['pipe', output ?? 'ignore', output ?? 'ignore'],
  });
  // A program that fails to start is noticed by its absence.
  child.on('error', () => {}).unref();
  child.stdin?.on('error', () => {});
  return child;
}

export function programPath(programs: string, program: Program): string {
  return join(programs, `${program}.js`);
}

/** False once an update has removed this version's folder from under a process that still runs. */
export function isInstalled(programs: string): boolean {
  return existsSync(programPath(programs, 'runner'));
}
