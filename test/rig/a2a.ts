import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import express from 'express';
import { wires } from './a2a-wire.ts';
import { Conversation } from './stand-ins/conversation.js';

export const wireVersions = Object.keys(wires) as (keyof typeof wires)[];

interface A2AOptions {
  wire?: keyof typeof wires;
  /** Without it, clients have to poll. Default: true. */
  streaming?: boolean;
  /** The bearer token that everything but the card needs. */
  token?: string;
  /** Where the card sends clients. Default: this server. */
  endpoint?: string;
  /** The path that the card is under. Default: none. */
  base?: string;
  /** Offers the REST binding in place of JSON-RPC, on v1.0. */
  rest?: boolean;
}

/**
 * A server of the A2A SDK whose agent plays the model's scripts. `write` sends a file artifact,
 * `ask` needs input, a call of `Authorize` needs rights, `fail` fails the task, and the last words come as a text artifact.
 *
 *     const agent = await startA2AServer(model);
 *     const ship = { id: 'remote', adapter: 'a2a', options: { agentUrl: agent.url } };
 */
export async function startA2AServer(model: { url: string }, options: A2AOptions = {}) {
  const { wire = '1.0', streaming = true, token, endpoint, base = '', rest } = options;
  const { sdk, card } = wires[wire];
  const app = express();
  const server = createServer(app);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const executor = new ScriptedExecutor(model.url, wires[wire]);
  const open = new Set<ServerResponse>();

  const agent = {
    url,
    /** The Authorization header of each request so far. */
    authorizations: [] as (string | undefined)[],
    /** The ids of the tasks that were cancelled. */
    cancelled: executor.cancelled,
    /** While set, every call gets this in place of an answer. */
    refusal: undefined as { status: number; headers?: Record<string, string>; error?: object } | undefined,
    /** Puts raw text into every open stream. */
    inject: (text: string) => open.forEach((response) => response.write(text)),
    dropConnections: () => server.closeAllConnections(),
    async stop() {
      executor.abortAll();
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };

  const requestHandler = new sdk.DefaultRequestHandler(
    card(endpoint ?? `${url}/rpc`, streaming, rest),
    new sdk.InMemoryTaskStore(),
    executor,
  );
  app.use((request, _response, next) => {
    agent.authorizations.push(request.headers.authorization);
    next();
  });
  app.use(`${base}/.well-known/agent-card.json`, sdk.agentCardHandler({ agentCardProvider: requestHandler }));
  app.use((request, response, next) => {
    if (token && request.headers.authorization !== `Bearer ${token}`) return response.sendStatus(401);
    if (agent.refusal?.error)
      return response
        .status(agent.refusal.status)
        .json({ jsonrpc: '2.0', id: 1, error: agent.refusal.error });
    if (agent.refusal) return response.writeHead(agent.refusal.status, agent.refusal.headers).end();
    open.add(response.on('close', () => open.delete(response)));
    next();
  });
  // The SDK's own parser stops at 100 KB.
  app.use(express.json({ limit: '10mb' }));
  app.use(
    '/rpc',
    sdk[rest ? 'restHandler' : 'jsonRpcHandler']({
      requestHandler,
      userBuilder: sdk.UserBuilder.noAuthentication,
    }),
  );
  return agent;
}

class ScriptedExecutor {
  readonly cancelled: string[] = [];
  readonly #conversations = new Map<string, Conversation>();
  readonly #tasks = new Map<string, { contextId: string; work: AbortController }>();

  constructor(
    readonly modelUrl: string,
    readonly wire,
  ) {}

  async execute({ taskId, contextId, userMessage, task }, bus) {
    const ids = { taskId, contextId };
    const work = new AbortController();
    this.#tasks.set(taskId, { contextId, work });
    const conversation =
      this.#conversations.get(contextId) ?? new Conversation(`${this.modelUrl}/claude-code`, 'made-up-a2a');
    this.#conversations.set(contextId, conversation);
    conversation.say(this.wire.textOf(userMessage));

    bus.publish(this.wire.task(ids, task));
    bus.publish(this.wire.status(ids, 'working'));
    try {
      await this.#work(conversation, ids, (event) => bus.publish(event), work.signal);
    } catch (error) {
      if (!work.signal.aborted)
        bus.publish(this.wire.status(ids, 'failed', `The model refused: ${error.message}`));
    }
  }

  async cancelTask(taskId, bus) {
    const { contextId, work } = this.#tasks.get(taskId)!;
    this.cancelled.push(taskId);
    bus.publish(this.wire.status({ taskId, contextId }, 'canceled'));
    work.abort();
  }

  abortAll() {
    for (const { work } of this.#tasks.values()) work.abort();
  }

  async #work(conversation: Conversation, ids, publish, signal) {
    const { status, artifact } = this.wire;
    for (;;) {
      const { text, call } = await conversation.next({ signal });
      if (!call) {
        halves(text).forEach((half, index) => publish(artifact(ids, 'answer', { text: half }, index > 0)));
        return publish(status(ids, 'completed'));
      }
      if (text) publish(status(ids, 'working', text));
      if (call.name === 'Write') {
        halves(Buffer.from(call.input.content)).forEach((half, index) => {
          const part = {
            raw: half.toString('base64'),
            filename: index > 0 ? undefined : call.input.file_path,
          };
          publish(artifact(ids, call.id, part, index > 0));
        });
      }
      conversation.report(call, 'Done.');
      if (call.name === 'Authorize') {
        publish(status(ids, 'auth-required', call.input.text));
        if (!call.input.goesOn) return;
      }
      if (call.name === 'AskUserQuestion')
        return publish(status(ids, 'input-required', call.input.questions[0].question));
    }
  }
}

/** Artifacts come in two chunks, so that clients have to join them. */
function halves<T extends string | Buffer>(whole: T): T[] {
  const middle = Math.ceil(whole.length / 2);
  return [whole.slice(0, middle), whole.slice(middle)].filter(
    (half, index) => index === 0 || half.length > 0,
  ) as T[];
}
