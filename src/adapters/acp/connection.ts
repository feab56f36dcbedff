import { setImmediate } from 'node:timers/promises';
import type { AnyMessage, ClientApp, ClientContext } from '@agentclientprotocol/sdk';
import { signInError } from '../../core/adapter/cli.ts';
import { deferred } from '../../core/adapter/deferred.ts';
import { AgentProcess, type Launch } from '../../core/process/agent-process.ts';
import { readJsonLines } from '../../core/process/lines.ts';
import type { Descriptor } from './descriptor.ts';

/** One running agent, with the SDK on its pipes. */
export class Connection {
  readonly process: AgentProcess;
  readonly agent: ClientContext;

  private readonly stuck = deferred<never>();

  constructor(
    { cli, signInPrompt }: Descriptor,
    launch: Launch,
    app: ClientApp,
    warn?: (text: string) => void,
  ) {
    this.process = new AgentProcess(cli, launch);
    const onStrayLine = (text: string): void => {
      if (signInPrompt?.test(text)) this.stuck.reject(signInError(cli, launch.account));
      else warn?.(text);
    };
    // The SDK's own reader would drop, in silence, a message that has stray output in front of it.
    const readable = new ReadableStream<AnyMessage>({
      start: (messages) =>
        readJsonLines<{ jsonrpc?: string }>(
          this.process.stdout,
          (message) => {
            if (!message.jsonrpc) throw new TypeError('Not JSON-RPC.');
            messages.enqueue(message as AnyMessage);
          },
          onStrayLine,
        ),
    });
    const writable = new WritableStream<AnyMessage>({ write: (message) => this.process.send(message) });
    this.agent = app.connect({ readable, writable }).agent;
  }

  /** Fails with the agent's own complaint if it exits first. */
  async request<Reply>(method: string, params: object): Promise<Reply> {
    try {
      const reply = this.agent.request<Reply>(method, params);
      return await this.process.until(Promise.race([reply, this.stuck.promise]));
    } finally {
      // The SDK hands over a reply a few ticks sooner than the notifications that came before it.
      await setImmediate();
    }
  }
}
