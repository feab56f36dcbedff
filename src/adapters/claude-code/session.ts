import { randomUUID } from 'node:crypto';
import { environmentFor, signInError } from '../../core/adapter/cli.ts';
import type { Account } from '../../core/adapter/contract.ts';
import { deferred, type Deferred } from '../../core/adapter/deferred.ts';
import { AgentProcess, type Launch } from '../../core/process/agent-process.ts';
import { readJsonLines } from '../../core/process/lines.ts';
import { cli } from './cli.ts';
import type { Greeting, Login, Message } from './protocol.ts';

const streamArgs = ['--print', '--verbose', '--input-format=stream-json', '--output-format=stream-json'];

const headlessEnv = {
  CLAUDE_CODE_STARTUP_FAILURE_RESULTS: '1',
  // The process ends with the turn, so work left in the background would be lost.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
};

/** Holds each model request until Fleet has read all that came before, such as a sign of paid overage. */
const hooks = { PostToolBatch: [{ hookCallbackIds: ['before-request'] }] };

/** One running `claude`, and the control requests that can be put to it. */
export class Session {
  readonly process: AgentProcess;
  private readonly account?: Account;
  private readonly inherited?: Record<string, string>;
  private readonly replies = new Map<string, Deferred<unknown>>();

  constructor(
    launch: Omit<Launch, 'env'>,
    onMessage?: (message: Message) => void,
    warn?: (text: string) => void,
  ) {
    const { env, inherited } = environmentFor(cli, launch.account);
    this.account = launch.account;
    this.inherited = inherited;
    this.process = new AgentProcess(cli, {
      ...launch,
      args: [...streamArgs, ...launch.args],
      env: { ...env, ...headlessEnv },
    });
    readJsonLines<Message>(
      this.process.stdout,
      (message) => {
        if (message.type === 'control_request' && message.request.subtype === 'hook_callback')
          return this.letProceed(message.request_id);
        if (message.type !== 'control_response') return onMessage?.(message);
        const { request_id, response, error } = message.response;
        const reply = this.replies.get(request_id);
        if (error === undefined) reply?.resolve(response);
        else reply?.reject(new Error(`${cli.title} refused a request: ${error}`));
      },
      warn,
    );
  }

  request<Reply>(subtype: string, fields?: object): Promise<Reply> {
    const id = randomUUID();
    const reply = deferred<unknown>();
    this.replies.set(id, reply);
    this.process.send({ type: 'control_request', request_id: id, request: { subtype, ...fields } });
    return this.process.until(reply.promise) as Promise<Reply>;
  }

  greet(): Promise<Greeting> {
    return this.request('initialize', { hooks });
  }

  /**
   * The process starts without inherited credentials, which would beat a subscription.
   * If it turns out to have none, this hands them over and returns them.
   * It fails instead where only a subscription will do.
   */
  async fallBackOnInherited(): Promise<Record<string, string> | undefined> {
    const loginOnly = this.account?.loginOnly;
    if (!loginOnly && !this.inherited) return undefined;
    const { account: login } = await this.greet();
    if (isSubscription(login)) return undefined;
    // A key or provider in its settings would outrank an inherited subscription token.
    if (loginOnly && !(this.inherited && isSignedOut(login)))
      throw signInError(
        cli,
        this.account,
        'is signed out, or set up to bill an API key instead of the subscription',
      );
    await this.request('apply_flag_settings', { settings: { env: this.inherited } });
    return this.inherited;
  }

  /** An interrupt that the earlier messages call for goes out first. */
  private letProceed(request_id: string): void {
    const response = { request_id, subtype: 'success', response: {} };
    setImmediate(() => this.process.send({ type: 'control_response', response }));
  }
}

export function isSubscription({ subscriptionType, tokenSource, apiKeySource }: Login): boolean {
  const usesKey = apiKeySource !== undefined && apiKeySource !== 'none';
  return (
    subscriptionType !== undefined ||
    (!usesKey && /^(claude\.ai|CLAUDE_CODE_OAUTH_TOKEN)/.test(tokenSource ?? ''))
  );
}

function isSignedOut({
  tokenSource = 'none',
  apiKeySource = 'none',
  apiProvider = 'firstParty',
}: Login): boolean {
  return tokenSource === 'none' && apiKeySource === 'none' && apiProvider === 'firstParty';
}
