import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { delimiter, isAbsolute } from 'node:path';
import { userEnvironment } from './environment.ts';
import { platform } from './platform.ts';

const MARK = '_FLEET_PATH_';

let pending: Promise<string> | undefined;

/**
 * Adds the PATH of the user's login shell to this process's, and gives the result. An editor that was
 * started from the desktop has read no profile, so it finds neither agents nor their runtimes.
 */
export function widenPath(limitMs = 5000): Promise<string> {
  const login = platform.isPosix ? loginPath(limitMs) : Promise.resolve('');
  return (pending = login.then(addToPath).finally(() => (pending = undefined)));
}

/** Set while the PATH is being widened. A launcher that is found meanwhile may still lack its runtime. */
export function pendingPath(): Promise<string> | undefined {
  return pending;
}

function addToPath(login: string): string {
  const present = process.env.PATH?.split(delimiter) ?? [];
  // A relative entry would find programs in whichever worktree an agent is started in.
  const folders = new Set([...present, ...login.split(delimiter).filter((folder) => isAbsolute(folder))]);
  return (process.env.PATH = [...folders].join(delimiter));
}

/** Empty when the shell gives no answer in time. The marks tell the answer from a profile's banner. */
function loginPath(limitMs: number): Promise<string> {
  const shell = spawn(
    process.env.SHELL || '/bin/sh',
    ['-i', '-l', '-c', `echo ${MARK}; printenv PATH; echo ${MARK}`],
    {
      cwd: homedir(),
      env: userEnvironment(),
      // In a session of its own, it takes over no terminal, and can be ended with all that it started.
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    },
  );
  return new Promise((resolve) => {
    const finish = (path = ''): void => {
      clearTimeout(limit);
      shell.stdout.destroy();
      resolve(path);
    };
    const limit = setTimeout(() => {
      if (shell.pid && shell.exitCode === null && !shell.signalCode) process.kill(-shell.pid, 'SIGKILL');
      finish();
    }, limitMs);
    let output = '';
    shell.stdout.setEncoding('utf8').on('data', (text: string) => {
      const [, path, rest] = (output += text).split(MARK);
      if (rest !== undefined) finish(path?.trim());
    });
    shell.on('error', () => finish()).on('close', () => finish());
  });
}
