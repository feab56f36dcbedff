import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { LLMock, type ChatCompletionRequest } from '@copilotkit/aimock';
import { eventually } from './eventually.ts';
import { locate, play, textOf, type Reply, type Script } from './script.ts';
import type { Fail } from './steps.ts';
import { vendorNamed, type JsonReply, type Quota, type VendorName } from './vendors/index.ts';

export interface ModelRequest {
  vendor: VendorName;
  /** When it arrived, by `Date.now()`. */
  time: number;
  /** The token or API key that it came with. Compare it with a `Login`'s. */
  credential: string;
  model: string;
  /** The phrase of the script that answers it. */
  phrase?: string;
  /** What the user has said so far: the prompt, steers and later messages. */
  userText: string;
  /** The whole conversation: instructions, messages and tool results. */
  text: string;
  /** The request in the vendor's own format. */
  body: string;
}

export async function startModel(): Promise<ScriptedModel> {
  return new ScriptedModel().start();
}

/**
 * aimock speaks the vendors' model protocols. The server in front of it adds what a vendor's
 * service does besides: logins, quota and refusals. Each CLI calls it under `/<vendor>/`.
 */
export class ScriptedModel {
  url = '';
  /** Every model request so far, oldest first. Each reply reports 100 input and 10 output tokens. */
  readonly requests: ModelRequest[] = [];

  readonly #scripts = new Map<string, Script>();
  readonly #quotas = new Map<string, Quota>();
  readonly #exchanges = new Map<string, (chat: ChatCompletionRequest) => Promise<Reply>>();
  readonly #serving = new Set<Promise<unknown>>();
  readonly #mock = new LLMock({ port: 0, journalMaxEntries: 1 });
  readonly #server = createServer((request, response) => {
    const served = this.#serve(request, response).catch((error) => response.destroy(error));
    this.#serving.add(served);
    void served.then(() => this.#serving.delete(served));
  });
  /** Ends the requests that a `hold` still keeps waiting. */
  readonly #stopped = once(this.#server, 'close').then((): Reply => ({
    response: { content: '' },
    delayMs: 0,
  }));
  #nextExchange = 0;

  /**
   * Sets what the model does once a user's message holds `phrase`. A steer or a resumed turn goes on
   * where the script was, unless its message names a script too; of several phrases in one message,
   * the first counts. When the steps run out, or with no script, the model says "Done.".
   */
  script(phrase: string, script: Script): void {
    this.#scripts.set(phrase, script);
  }

  /** Sets a login's five-hour window. At 100%, its requests hit the limit until `resetAt`. */
  setQuota({ credential }: { credential: string }, quota: Quota): void {
    this.#quotas.set(credential, quota);
  }

  /** Waits for the first request whose conversation holds `text`. */
  received(text: string): Promise<ModelRequest> {
    const find = () => this.requests.find((request) => request.text.includes(text));
    return eventually(find, `the model to receive "${text}"`);
  }

  async start(): Promise<this> {
    this.#mock.addFixture({
      match: { predicate: (chat) => this.#exchanges.has(chat._context ?? '') },
      response: async (chat) => {
        const reply = await Promise.race([this.#exchanges.get(chat._context!)!(chat), this.#stopped]);
        return 'response' in reply ? reply.response : { content: 'Refused.' };
      },
    });
    await this.#mock.start();
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  async stop(): Promise<void> {
    this.#server.close();
    this.#server.closeAllConnections();
    await this.#stopped;
    await Promise.allSettled(this.#serving);
    await this.#mock.stop();
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const time = Date.now();
    const [, name, path] = /^\/([^/]*)(.*)$/.exec(incoming.url!)!;
    const vendor = vendorNamed(name);
    const { 'x-api-key': key, 'x-goog-api-key': googleKey, authorization = '' } = incoming.headers;
    const credential = String(key ?? googleKey ?? authorization).replace(/^Bearer /, '');
    const body = await readText(incoming);
    if (!vendor.modelPath.test(path)) {
      return send(
        response,
        vendor.serve?.(path, this.#quotaOf(credential), this.url) ?? { status: 404, body: {} },
      );
    }

    let reply: Reply | undefined;
    const answer = await this.#relay(path, vendor.rewriteRequest?.(body) ?? body, async (chat) => {
      const history = chat.messages.map((message) => ({
        ...message,
        content: textOf(message).replace(vendor.boilerplate, ''),
      }));
      const { phrase, callsMade } = locate([...this.#scripts.keys()], history);
      const userText = history
        .filter(({ role }) => role === 'user')
        .map(textOf)
        .filter(Boolean)
        .join('\n');
      const text = chat.messages.map(textOf).join('\n');
      const request = {
        vendor: name as VendorName,
        time,
        credential,
        model: chat.model,
        phrase,
        userText,
        text,
        body,
      };
      this.requests.push(request);

      const script = this.#scripts.get(phrase ?? '') ?? [];
      const steps = typeof script === 'function' ? script(request) : script;
      const spent = this.#limitOf(credential);
      return (reply = spent ? { refusal: spent } : await play(steps, callsMade, vendor));
    });
    if (reply && 'refusal' in reply) return send(response, vendor.refusal(reply.refusal));

    const quota = this.#quotaOf(credential);
    response.writeHead(answer.status, {
      'content-type': answer.type,
      ...(quota && vendor.quotaHeaders?.(quota)),
    });
    for (const event of answer.text.split(/(?<=\n\n)/)) {
      if (response.destroyed) return;
      response.write(vendor.rewriteEvent?.(event) ?? event);
      if (reply?.delayMs) await sleep(reply.delayMs);
    }
    response.end();
  }

  /** Has aimock parse the request for `decide`, and word its decision. */
  async #relay(path: string, body: string, decide: (chat: ChatCompletionRequest) => Promise<Reply>) {
    const id = String(this.#nextExchange++);
    this.#exchanges.set(id, decide);
    const headers = { 'content-type': 'application/json', 'x-aimock-context': id };
    const answer = await fetch(this.#mock.url + path, { method: 'POST', headers, body });
    this.#exchanges.delete(id);
    return { status: answer.status, type: answer.headers.get('content-type')!, text: await answer.text() };
  }

  #quotaOf(credential: string): Quota | undefined {
    const quota = this.#quotas.get(credential);
    if (!quota || quota.resetAt.getTime() > Date.now()) return quota;
    return { usedPercent: 0, resetAt: new Date(quota.resetAt.getTime() + 5 * 3_600_000) };
  }

  #limitOf(credential: string): Fail | undefined {
    const quota = this.#quotaOf(credential);
    if (quota && quota.usedPercent >= 100 && !quota.billsOverage)
      return { kind: 'fail', failure: 'limit', resetAt: quota.resetAt, times: 1 };
  }
}

function send(response: ServerResponse, { status, headers, body }: JsonReply): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
