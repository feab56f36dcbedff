import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import {
  createJSONRPCErrorResponse,
  JSONRPCClient,
  JSONRPCServer,
  JSONRPCServerAndClient,
  type JSONRPCErrorException,
} from 'json-rpc-2.0';
import { FleetError, messageOf, UsageError } from '../errors.ts';
import { parseJsonLines } from '../files.ts';
import { closed } from './socket.ts';

/** One side's methods. Each takes one JSON value. */
export type Methods<Side> = { [Name in keyof Side]: (params: never) => unknown };

export interface Peer<Remote extends Methods<Remote>> {
  call<Name extends keyof Remote & string>(
    name: Name,
    params: Parameters<Remote[Name]>[0],
  ): Promise<Awaited<ReturnType<Remote[Name]>>>;
  notify<Name extends keyof Remote & string>(name: Name, params: Parameters<Remote[Name]>[0]): void;
  closed: Promise<void>;
  close(): void;
}

/** The other side went before it answered, so the call may or may not have been carried out. */
export class HungUp extends FleetError {}

/** The library's own code for a request that got no answer. */
const HUNG_UP = 0;
const FAILED = 1;
const BAD_USAGE = 2;

/** Typed JSON-RPC in both directions, a message to a line. */
export function openPeer<Remote extends Methods<Remote>, Local extends Methods<Local>>(
  socket: Socket,
  methods: Local,
): Peer<Remote> {
  const silent = { errorListener: (): void => {} };
  const server = new JSONRPCServer(silent);
  server.mapErrorToJSONRPCErrorResponse = (id, error) =>
    createJSONRPCErrorResponse(
      id,
      error instanceof UsageError ? BAD_USAGE : error instanceof HungUp ? HUNG_UP : FAILED,
      messageOf(error),
    );
  for (const name in methods) server.addMethod(name, (params) => methods[name](params as never));

  const client = new JSONRPCClient((message) => {
    if (!socket.writable) throw new Error('The connection is closed.');
    socket.write(`${JSON.stringify(message)}\n`);
  });
  const rpc = new JSONRPCServerAndClient(server, client, silent);
  createInterface({ input: socket })
    .on('line', (line) =>
      parseJsonLines(line).forEach((message) => void rpc.receiveAndSend(message).catch(() => {})),
    )
    .on('error', () => {});

  return {
    call: (name, params) =>
      Promise.resolve(rpc.request(name, params)).catch(({ code, message }: JSONRPCErrorException) => {
        throw new (code === BAD_USAGE ? UsageError : code === HUNG_UP ? HungUp : FleetError)(message);
      }) as never,
    notify: (name, params) => rpc.notify(name, params),
    closed: closed(socket).then(() => rpc.rejectAllPendingRequests('The connection closed.')),
    close: () => socket.destroy(),
  };
}
