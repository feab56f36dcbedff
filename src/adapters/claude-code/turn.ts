import { randomUUID } from 'node:crypto';
import { deferred, whenAborted } from '../../core/adapter/deferred.ts';
import type { Turn, TurnOutcome } from '../../core/adapter/turn.ts';
import { isoFromEpoch } from '../../core/adapter/usage.ts';
import { imageBlock } from '../stream-json/content.ts';
import { createTranslator } from '../stream-json/translate.ts';
import { cli, turnArgs, type Options } from './cli.ts';
import { errorOf, refusedLogin, type Clues } from './failure.ts';
import { userMessage } from './prompt.ts';
import type { Message, RateLimitInfo, Result, SystemMessage, ToolRequest } from './protocol.ts';
import { quotaFromEvent } from './quota.ts';
import { answerToolRequest } from './requests.ts';
import { Session } from './session.ts';
import { UsageMeter } from './usage.ts';

export async function runTurn(turn: Turn, options: Options): Promise<TurnOutcome> {
  const images = await Promise.all(turn.images.map(imageBlock));
  return new ClaudeTurn(turn, options).run(images);
}

class ClaudeTurn {
  private readonly turn: Turn;
  private readonly session: Session;
  private readonly translate: ReturnType<typeof createTranslator>;
  private readonly usage = new UsageMeter();
  private readonly outcome = deferred<TurnOutcome>();
  /** The messages that no result has answered yet, each with what to call when the model gets it. */
  private readonly unanswered = new Map<string, () => void>();
  private readonly openRequests = new Map<string, AbortController>();
  private readonly clues: Clues = {};
  private model?: string;

  constructor(turn: Turn, options: Options) {
    this.turn = turn;
    this.translate = createTranslator(turn);
    const args = [
      ...turnArgs(turn, options),
      ...(turn.conversationId ? [`--resume=${turn.conversationId}`] : []),
    ];
    this.session = new Session(
      { ...turn, args },
      (message) => this.onMessage(message),
      (text) => this.warn(text),
    );
  }

  async run(images: object[]): Promise<TurnOutcome> {
    const { process } = this.session;
    void whenAborted(this.turn.signal).then(() => this.interrupt());
    try {
      // A failure to start comes as a result, while the greeting stays unanswered.
      await Promise.race([this.outcome.promise, this.session.fallBackOnInherited()]);
      void this.say(this.turn.prompt, images);
      this.turn.onSteer((message) => this.say(message));
      return await process.until(this.outcome.promise);
    } finally {
      if (this.unanswered.size > 0) this.interrupt();
      // A steer that starts from here on gets no answer, so it must not count as delivered.
      this.unanswered.clear();
      await process.close();
    }
  }

  /** Resolves when the model gets the message. */
  private say(text: string, images?: object[]): Promise<void> {
    const uuid = randomUUID();
    this.session.process.send(userMessage(uuid, text, images));
    return new Promise((resolve) => this.unanswered.set(uuid, resolve));
  }

  /** With only its input closed, Claude Code would finish the turn and then the queued messages. */
  private interrupt(): void {
    this.session.request('interrupt', { cancel_queued: true }).catch(() => {});
    this.session.process.stdin.end();
  }

  private onMessage(message: Message): void {
    switch (message.type) {
      case 'stream_event': {
        const usage = message.parent_tool_use_id ? undefined : this.usage.onStreamEvent(message);
        if (usage) this.turn.emit({ type: 'usage', usage });
        return this.translate(message);
      }
      case 'assistant':
        if (!message.parent_tool_use_id) this.clues.error = message.error;
        return this.translate(message);
      case 'user':
        return this.translate(message);
      case 'system':
        return this.onSystem(message);
      case 'command_lifecycle':
        if (message.state === 'started') this.unanswered.get(message.command_uuid)?.();
        return;
      case 'rate_limit_event':
        return this.onRateLimit(message.rate_limit_info);
      case 'control_request':
        return void this.onRequest(message.request_id, message.request);
      case 'control_cancel_request':
        return this.openRequests.get(message.request_id)?.abort();
      case 'result':
        return this.onResult(message);
      default:
    }
  }

  private onSystem({
    subtype,
    session_id,
    model,
    mcp_servers = [],
    attempt = 0,
    error,
    error_status,
  }: SystemMessage): void {
    if (subtype === 'init' && this.model === undefined) {
      this.model = model;
      this.turn.emit({ type: 'session', conversationId: session_id });
      for (const { name, status } of mcp_servers)
        if (status === 'failed') this.warn(`The MCP server ${name} did not start.`);
    } else if (subtype === 'compact_boundary') {
      this.turn.emit({ type: 'note', level: 'info', text: 'The conversation was compacted.' });
    } else if (subtype === 'api_retry') {
      // The first retries may refresh a login. A refused key would be retried for minutes.
      if (error === 'authentication_failed' && attempt > 2)
        this.outcome.reject(refusedLogin(this.turn.account));
      else this.warn(`The model request failed (${error_status ?? error}). Retry ${attempt}.`);
    }
  }

  private onRateLimit(info: RateLimitInfo): void {
    const quota = quotaFromEvent(info);
    if (quota) this.turn.emit({ type: 'quota', quota });
    this.clues.resetAt = isoFromEpoch(info.resetsAt);
  }

  private async onRequest(request_id: string, request: ToolRequest): Promise<void> {
    const withdrawal = new AbortController();
    this.openRequests.set(request_id, withdrawal);
    let reply: object;
    try {
      if (request.subtype !== 'can_use_tool') throw new Error(`Fleet does not support ${request.subtype}.`);
      reply = {
        subtype: 'success',
        response: await answerToolRequest(request, this.turn, withdrawal.signal),
      };
    } catch (error) {
      this.warn(`Refused a request from ${cli.title}. ${String(error)}`);
      reply = { subtype: 'error', error: String(error) };
    }
    this.openRequests.delete(request_id);
    this.session.process.send({ type: 'control_response', response: { request_id, ...reply } });
  }

  private onResult(result: Result): void {
    this.turn.emit({ type: 'usage', usage: this.usage.onResult(result) });
    if (result.is_error) return this.outcome.reject(errorOf(result, this.clues, this.turn.account));

    // A late steer gets a result of its own, and some results answer no message at all.
    const uuids = result.user_message_uuids ?? (result.num_turns > 0 ? [...this.unanswered.keys()] : []);
    const answered = uuids.filter((uuid) => this.unanswered.delete(uuid));
    if (answered.length === 0 || this.unanswered.size > 0) return;
    const cutShort =
      result.stop_reason === 'max_tokens' || (result.terminal_reason ?? 'completed') !== 'completed';
    this.outcome.resolve({
      status: cutShort ? 'incomplete' : 'ok',
      text: result.result || undefined,
      model: this.model,
    });
  }

  private warn(text: string): void {
    this.turn.emit({ type: 'note', level: 'warning', text });
  }
}
