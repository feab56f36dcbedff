import { JSONRPCClient, type JSONRPCResponse } from 'json-rpc-2.0';
import { AgentProcess, type Launch } from '../../core/process/agent-process.ts';
import { readJsonLines } from '../../core/process/lines.ts';
import { cli } from './cli.ts';
import type { Notification, ServerRequest } from './protocol.ts';

export interface Listener {
  onNotification(notification: Notification): void;
  onRequest(request: ServerRequest, withdrawn: AbortSignal): Promise<object>;
  warn(text: string): void;
}

type Id = number | string;
type Incoming = { id?: Id; method?: string; params?: { requestId?: Id } };

const methodNotFound = -32601;

/** One running `codex app-server`. It speaks JSON-RPC, but leaves out the `jsonrpc` field. */
export class AppServer {
  readonly process: AgentProcess;
  listener?: Listener;

  private readonly client = new JSONRPCClient((request: object) => this.process.send(request));
  private readonly openRequests = new Map<Id | undefined, AbortController>();

  constructor(launch: Launch) {
    this.process = new AgentProcess(cli, { ...launch, args: [...launch.args, 'app-server'] });
    readJsonLines<Incoming>(
      this.process.stdout,
      (message) => this.receive(message),
      (text) => this.listener?.warn(text),
    );
  }

  async initialize(): Promise<void> {
    await this.request('initialize', { clientInfo: { name: 'fleet', title: 'Fleet', version: '1' } });
    this.process.send({ method: 'initialized' });
  }

  request<Reply>(method: string, params?: object): Promise<Reply> {
    return this.process.until(Promise.resolve<Reply>(this.client.request(method, params)));
  }

  private receive(message: Incoming): void {
    if (message.method === undefined) this.client.receive(message as JSONRPCResponse);
    else if (message.id !== undefined) void this.answer(message.id, message as ServerRequest);
    else if (message.method === 'serverRequest/resolved')
      this.openRequests.get(message.params?.requestId)?.abort();
    else this.listener?.onNotification(message as Notification);
  }

  /** Every request gets a reply, since Codex would wait for ever. */
  private async answer(id: Id, request: ServerRequest): Promise<void> {
    const withdrawal = new AbortController();
    this.openRequests.set(id, withdrawal);
    try {
      this.process.send({ id, result: (await this.listener?.onRequest(request, withdrawal.signal)) ?? {} });
    } catch (error) {
      this.listener?.warn(`Refused a request from ${cli.title}. ${String(error)}`);
      this.process.send({ id, error: { code: methodNotFound, message: String(error) } });
    }
    this.openRequests.delete(id);
  }
}
