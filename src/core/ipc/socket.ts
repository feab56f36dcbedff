import { once } from 'node:events';
import { lstatSync, rmSync } from 'node:fs';
import { createConnection, createServer, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { FleetError, hasCode } from '../errors.ts';
import { makePrivateFolder, randomId } from '../files.ts';
import { platform } from '../process/platform.ts';

/** macOS's limit. Node cuts a longer path short without an error, so two sockets could get one name. */
const MAX_PATH_BYTES = 103;

/** A new address that only this user can reach. */
export function newSocketPath(home: string): string {
  const name = randomId();
  if (!platform.isPosix) return `\\\\.\\pipe\\fleet-${name}`;
  const own = `fleet-${process.getuid?.()}`;
  const fitting = [join(home, 'sockets', name), join(tmpdir(), own, name)].find(
    (path) => Buffer.byteLength(path) <= MAX_PATH_BYTES,
  );
  const path = fitting ?? join('/tmp', own, name);
  const { uid, mode } = lstatSync(makePrivateFolder(dirname(path)));
  if (uid !== process.getuid?.() || mode & 0o077) {
    throw new FleetError(`Other users can reach ${dirname(path)}. Remove it, and Fleet makes a private one.`);
  }
  return path;
}

/** For the address of a listener that has died. */
export function removeSocket(path: string): void {
  if (platform.isPosix) rmSync(path, { force: true });
}

export async function listen(path: string, onConnection: (socket: Socket) => void): Promise<Server> {
  const server = createServer((socket) => onConnection(ignoreResets(socket))).listen(path);
  await once(server, 'listening');
  return server;
}

/** Gives nothing when nobody listens there. */
export async function connect(path: string): Promise<Socket | undefined> {
  const socket = createConnection(path);
  try {
    await once(socket, 'connect');
    return ignoreResets(socket);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ECONNREFUSED', 'ECONNRESET')) return undefined;
    throw error;
  }
}

export function closed(socket: Socket): Promise<void> {
  return new Promise((resolve) => (socket.closed ? resolve() : socket.once('close', () => resolve())));
}

/** The other side may die at any moment, and 'close' says all there is to know about that. */
function ignoreResets(socket: Socket): Socket {
  return socket.on('error', () => {});
}
