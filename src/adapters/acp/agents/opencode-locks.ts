import { readdir, readFile, utimes } from 'node:fs/promises';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';

const CHECK_EVERY_MS = 250;

/**
 * An OpenCode that ends in the middle of its install from npm leaves the lock behind, and the next
 * one with a plugin waits until that lock's heartbeat is a minute old. So while one starts, this
 * ages the heartbeats of ended processes, and OpenCode takes their locks over in its own safe way.
 */
export function expireDeadLocksUntil<T>(started: Promise<T>, env: NodeJS.ProcessEnv): Promise<T> {
  const locks = join(
    env.XDG_STATE_HOME || join(env.HOME ?? homedir(), '.local', 'state'),
    'opencode',
    'locks',
  );
  const timer = setInterval(() => void expireDeadLocks(locks), CHECK_EVERY_MS);
  return started.finally(() => clearInterval(timer));
}

/** Locks come and go meanwhile, and one that is missed only costs time. */
export async function expireDeadLocks(folder: string): Promise<void> {
  const names = await readdir(folder).catch(() => []);
  await Promise.allSettled(names.map((name) => expireIfDead(join(folder, name))));
}

async function expireIfDead(lock: string): Promise<void> {
  const owner = JSON.parse(await readFile(join(lock, 'meta.json'), 'utf8')) as {
    pid: number;
    hostname: string;
  };
  if (owner.hostname === hostname() && hasEnded(owner.pid)) await utimes(join(lock, 'heartbeat'), 0, 0);
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
