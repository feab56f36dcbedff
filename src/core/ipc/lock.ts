import { linkSync, readdirSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { hasCode } from '../errors.ts';
import { makePrivateFolder, randomId, readJson, writeJson } from '../files.ts';
import { closed, connect, listen, newSocketPath, removeSocket } from './socket.ts';

export interface Lock {
  /** Also hangs up on all who wait for it. */
  release(): void;
}

/** Either the lock, or a connection to its holder, which closes when the lock comes free. */
export type Contest = { lock: Lock; holder?: never } | { holder: Socket; lock?: never };

/**
 * A lock is a listening socket, so the system frees it the moment its holder dies: no heartbeat, and
 * no stale period. Holders take numbered files in `folder`, and the highest names the current socket.
 */
export async function contend(
  folder: string,
  home: string,
  onVisitor?: (socket: Socket) => void,
): Promise<Contest> {
  for (;;) {
    const latest = Math.max(0, ...terms(folder));
    const address = readJson<string>(join(folder, String(latest)));
    const holder = address && (await connect(address));
    if (holder) return { holder };

    const lock = await claim(folder, latest + 1, newSocketPath(home), onVisitor);
    if (!lock) continue;
    if (address) removeSocket(address);
    return { lock };
  }
}

/** Waits for one of `count` locks in `folder`. */
export async function acquireOneOf(
  folder: string,
  home: string,
  count: number,
  onWait: () => void,
): Promise<Lock> {
  for (;;) {
    const holders: Socket[] = [];
    try {
      for (let index = 0; index < count; index++) {
        const { lock, holder } = await contend(join(folder, String(index)), home);
        if (lock) return lock;
        holders.push(holder.resume());
      }
      onWait();
      await Promise.race(holders.map(closed));
    } finally {
      holders.forEach((holder) => holder.destroy());
    }
  }
}

async function claim(
  folder: string,
  term: number,
  address: string,
  onVisitor?: (socket: Socket) => void,
): Promise<Lock | undefined> {
  const visitors = new Set<Socket>();
  const server = await listen(address, (socket) => {
    visitors.add(socket.on('close', () => visitors.delete(socket)));
    if (onVisitor) onVisitor(socket);
    else socket.resume();
  });
  const release = (): void => {
    server.close();
    visitors.forEach((socket) => socket.destroySoon());
  };

  const draft = join(folder, `draft-${randomId()}`);
  try {
    writeJson(draft, address);
    linkSync(draft, join(folder, String(term)));
  } catch (error) {
    release();
    if (hasCode(error, 'EEXIST')) return undefined;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }

  // A slow contender may have taken a number that was used and cleared away meanwhile.
  const all = terms(folder);
  if (all.some((other) => other > term)) return void release();
  for (const other of all) if (other < term) rmSync(join(folder, String(other)), { force: true });
  return { release };
}

function terms(folder: string): number[] {
  return readdirSync(makePrivateFolder(folder)).map(Number).filter(Boolean);
}
