import { randomUUID } from 'node:crypto';
import { access } from 'node:fs/promises';
import { deferred, whenAborted } from '../../core/adapter/deferred.ts';
import type { Turn, TurnOutcome } from '../../core/adapter/turn.ts';
import { policies } from './cli.ts';
import { requireLogin, withServer } from './connect.ts';
import { errorOf, openingErrorOf } from './failure.ts';
import type { Change, Item, Notification, RateLimits, ServerRequest } from './protocol.ts';
import { mergeLimits, quotaFromLimits } from './quota.ts';
import { answerRequest } from './requests.ts';
import type { AppServer, Listener } from './server.ts';
import { createTranslator } from './translate.ts';
import { trustFor } from './trust.ts';
import { UsageMeter } from './usage.ts';

export async function runTurn(turn: Turn): Promise<TurnOutcome> {
  // Codex would go on without an image that it cannot find.
  await Promise.all(turn.images.map((path) => access(path)));
  return withServer(turn, ({ server, auth }) => {
    requireLogin(auth, turn.account);
    return new CodexTurn(turn, server).run();
  });
}

class CodexTurn implements Listener {
  private readonly turn: Turn;
  private readonly server: AppServer;
  private readonly translate: ReturnType<typeof createTranslator>;
  private readonly usage = new UsageMeter();
  private readonly limits = new Map<string, RateLimits>();
  private readonly patches = new Map<string, Change[]>();
  /** What to call when the model gets each steer. */
  private readonly steers = new Map<string | null, () => void>();
  private readonly status = deferred<TurnOutcome['status']>();
  private threadId?: string;
  private turnId?: string;

  constructor(turn: Turn, server: AppServer) {
    this.turn = turn;
    this.server = server;
    this.translate = createTranslator(turn);
    server.listener = this;
  }

  async run(): Promise<TurnOutcome> {
    const { prompt, images, effort, signal } = this.turn;
    const {
      thread: { id: threadId },
      model,
    } = await this.openThread().catch((error: Error) => Promise.reject(openingErrorOf(error)));
    this.threadId = threadId;
    signal.throwIfAborted();

    const input = [textInput(prompt), ...images.map((path) => ({ type: 'localImage', path }))];
    const started = await this.server.request<{ turn: { id: string } }>('turn/start', {
      threadId,
      input,
      effort,
    });
    const turnId = started.turn.id;
    // Only a thread that has had a turn can be resumed.
    this.turn.emit({ type: 'session', conversationId: threadId });

    this.turn.onSteer(async (message) => {
      const id = randomUUID();
      const delivered = new Promise<void>((resolve) => this.steers.set(id, resolve));
      await this.steer({ threadId, turnId }, message, id);
      await delivered;
    });
    whenAborted(signal)
      .then(() => this.server.request('turn/interrupt', { threadId, turnId }))
      .catch(this.status.reject);
    return { status: await this.server.process.until(this.status.promise), model };
  }

  onNotification(notification: Notification): void {
    const { method, params } = notification;
    if (method === 'item/started' || method === 'item/completed')
      this.track(params.item, method === 'item/started');

    if (method === 'turn/started') {
      if (params.threadId === this.threadId) this.turnId = params.turn.id;
    } else if (method === 'thread/tokenUsage/updated') {
      const { threadId, tokenUsage } = params;
      if (this.turnId === undefined) this.usage.startFrom(threadId, tokenUsage.total);
      else this.turn.emit({ type: 'usage', usage: this.usage.update(threadId, tokenUsage) });
    } else if (method === 'account/rateLimits/updated') {
      mergeLimits(this.limits, params.rateLimits);
      const quota = quotaFromLimits(this.limits.values());
      if (quota) this.turn.emit({ type: 'quota', quota });
    } else if (method === 'mcpServer/startupStatus/updated') {
      if (params.status === 'failed') this.warn(`The MCP server ${params.name} did not start.`);
    } else if (params?.threadId === this.threadId) {
      this.onOwnThread(notification);
    }
  }

  onRequest(request: ServerRequest, withdrawn: AbortSignal): Promise<object> {
    const explain = (reason: string): Promise<void> =>
      this.steer(request.params, reason).catch(() =>
        this.warn('The agent could not be told why it was refused.'),
      );
    return answerRequest(request, { turn: this.turn, withdrawn, patches: this.patches, explain });
  }

  warn(text: string): void {
    this.turn.emit({ type: 'note', level: 'warning', text });
  }

  private async openThread(): Promise<{ thread: { id: string }; model: string }> {
    const {
      conversationId: threadId,
      cwd,
      model,
      permissions: { level },
    } = this.turn;
    // A read-only start records no trust, and a repository's rules could lift its sandbox.
    const projects = level === 'read-only' ? {} : await trustFor(this.server, cwd);
    const config = { projects, 'features.unbounded_connection_retries': false };
    const settings = { cwd, model, config, approvalsReviewer: 'user', ...policies[level] };
    return threadId
      ? this.server.request('thread/resume', { ...settings, threadId, excludeTurns: true })
      : this.server.request('thread/start', settings);
  }

  private steer(
    { threadId, turnId }: { threadId: string; turnId: string },
    text: string,
    clientUserMessageId?: string,
  ): Promise<void> {
    return this.server.request('turn/steer', {
      threadId,
      expectedTurnId: turnId,
      clientUserMessageId,
      input: [textInput(text)],
    });
  }

  private track(item: Item, started: boolean): void {
    if (item.type === 'userMessage' && !started) this.steers.get(item.clientId)?.();
    if (item.type !== 'fileChange') return;
    if (started) this.patches.set(item.id, item.changes);
    else this.patches.delete(item.id);
  }

  private onOwnThread(notification: Notification): void {
    const { method, params } = notification;
    if (method === 'turn/completed') {
      const { status, error } = params.turn;
      if (error) this.status.reject(errorOf(error, quotaFromLimits(this.limits.values()), this.turn.account));
      else this.status.resolve(status === 'completed' ? 'ok' : 'incomplete');
    } else if (method === 'error') {
      if (params.willRetry) this.warn(params.error.message);
    } else {
      this.translate(notification);
    }
  }
}

function textInput(text: string): object {
  return { type: 'text', text, text_elements: [] };
}
