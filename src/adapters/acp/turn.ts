import { client, type ClientApp, type ContentBlock, type PromptResponse } from '@agentclientprotocol/sdk';
import type { TokenUsage } from '../../core/adapter/contract.ts';
import { whenAborted } from '../../core/adapter/deferred.ts';
import { AgentError } from '../../core/adapter/failure.ts';
import { readImage } from '../../core/adapter/images.ts';
import type { Turn, TurnOutcome } from '../../core/adapter/turn.ts';
import { sumUsage } from '../../core/adapter/usage.ts';
import { Approvals } from './approvals.ts';
import { withSession } from './connect.ts';
import type { Descriptor } from './descriptor.ts';
import type { Session } from './session.ts';
import { Translator } from './translate.ts';

/** An agent that asks for the same thing for ever must not keep a turn going for ever. */
const MAX_FOLLOW_UPS = 20;

interface Reply extends PromptResponse {
  usage?: { inputTokens: number; outputTokens: number; cachedReadTokens?: number; thoughtTokens?: number };
}

/** One turn: a prompt, and the prompts that steer it or explain a refusal. */
export class AcpTurn {
  private readonly turn: Turn;
  private readonly descriptor: Descriptor;
  private readonly translator: Translator;
  private readonly approvals: Approvals;
  /** The prompts that wait for their reply. */
  private readonly open = new Set<Promise<Reply>>();
  private readonly replyUsage: TokenUsage[] = [];
  private readonly callUsage: TokenUsage[] = [];
  /** Unset while the agent replays a loaded conversation. */
  private liveSession?: string;

  constructor(turn: Turn, descriptor: Descriptor) {
    this.turn = turn;
    this.descriptor = descriptor;
    this.translator = new Translator(turn, descriptor);
    this.approvals = new Approvals(turn, descriptor, this.translator);
  }

  async run(): Promise<TurnOutcome> {
    const turn = this.turn;
    const images = await Promise.all(turn.images.map(imageBlock));
    const warn = (text: string): void => this.warn(text);
    const visit = { ...turn, level: turn.permissions.level, app: this.app(), warn };
    return withSession(this.descriptor, visit, async (session) => {
      await this.prepare(session);
      const began = Date.now();
      try {
        const status = await this.converse(session, [textBlock(turn.prompt), ...images]);
        return { status, model: turn.model ?? session.models.current };
      } finally {
        // A count that cannot be had is no reason to fail the work.
        const usage = await this.descriptor.usage?.(this.replyUsage, session, began).catch(() => undefined);
        if (usage) turn.emit({ type: 'usage', usage });
      }
    });
  }

  private app(): ClientApp {
    const app = client({ name: 'fleet' })
      .onNotification('session/update', ({ params: { sessionId, update } }) => {
        if (sessionId === this.liveSession) this.translator.take(update);
      })
      .onRequest('session/request_permission', ({ params, signal }) => this.approvals.answer(params, signal));
    this.descriptor.extend?.(app, this.turn, {
      fault: (error) => {
        if (this.liveSession) this.translator.fault = error;
      },
      spent: (usage) => {
        this.callUsage.push(usage);
        this.turn.emit({ type: 'usage', usage: sumUsage(this.callUsage) });
      },
    });
    return app;
  }

  private async prepare(session: Session): Promise<void> {
    const { model, effort, images, signal } = this.turn;
    const { title } = this.descriptor.cli;
    if (images.length > 0 && !session.capabilities.promptCapabilities?.image)
      throw new AgentError('other', `${title} does not take images.`);
    if (model) await session.setModel(model);
    if (effort && !(await session.choose('thought_level', effort)))
      this.warn(`${title} has no effort setting for this model, so "${effort}" has no effect.`);
    await this.descriptor.prepare?.(session, this.turn);
    signal.throwIfAborted();
  }

  private async converse(session: Session, prompt: ContentBlock[]): Promise<TurnOutcome['status']> {
    const { emit, onSteer, signal, endMessage } = this.turn;
    this.liveSession = session.id;
    whenAborted(signal)
      .then(() => session.connection.agent.notify('session/cancel', { sessionId: session.id }))
      .catch(() => {});
    if (session.resumable) emit({ type: 'session', conversationId: session.id });
    // Only the reply to a steer shows that the model had it.
    onSteer(async (message) => {
      const reply = this.open.size > 0 ? await this.send(session, [textBlock(message)]) : undefined;
      if (reply?.stopReason !== 'end_turn')
        throw new AgentError('other', 'The turn ended before the agent got the message.');
    });

    for (let followUps = 0; followUps <= MAX_FOLLOW_UPS; followUps++) {
      let { stopReason } = await this.send(session, prompt);
      for (const steer of this.open) ({ stopReason } = await steer);
      signal.throwIfAborted();
      if (this.translator.fault) throw this.translator.fault;
      if (stopReason === 'refusal')
        throw new AgentError('other', `${this.descriptor.cli.title}: the model refused to go on.`);

      const followUp = this.approvals.takeFollowUp();
      if (!followUp) return stopReason === 'end_turn' ? 'ok' : 'incomplete';
      endMessage();
      prompt = [textBlock(followUp)];
    }
    return 'incomplete';
  }

  private async send(session: Session, prompt: ContentBlock[]): Promise<Reply> {
    const sent = session.request<Reply>('session/prompt', { sessionId: session.id, prompt });
    this.open.add(sent);
    const reply = await sent.finally(() => this.open.delete(sent));
    if (reply.usage) {
      const { inputTokens, outputTokens, cachedReadTokens, thoughtTokens = 0 } = reply.usage;
      this.replyUsage.push({
        inputTokens,
        outputTokens: outputTokens + thoughtTokens,
        cachedInputTokens: cachedReadTokens,
      });
    }
    return reply;
  }

  private warn(text: string): void {
    this.turn.emit({ type: 'note', level: 'warning', text });
  }
}

/** Agents take a text that starts with `/`, or for Gemini `$`, as a command, such as Copilot's `/allow-all`. */
function textBlock(text: string): ContentBlock {
  return { type: 'text', text: /^\s*[/$]/.test(text) ? `The user writes:\n\n${text}` : text };
}

async function imageBlock(path: string): Promise<ContentBlock> {
  const { mediaType, base64 } = await readImage(path);
  return { type: 'image', mimeType: mediaType, data: base64 };
}
