import { setTimeout as sleep } from 'node:timers/promises';
import { FleetError } from '../errors.ts';
import type {
  AgentRequest,
  Answer,
  Permissions,
  ProgressEvent,
  RunResult,
  RunTask,
  TokenUsage,
} from './contract.ts';
import { deferred, whenAborted } from './deferred.ts';
import { failureOf } from './failure.ts';
import { decide, unattended } from './gate.ts';
import type { RunTurn, Turn } from './turn.ts';

const STOP_GRACE_MS = 1500;
const MAX_LAST_WORDS = 1_000_000;
/** Node runs a longer timer at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;
const textFields = ['text', 'output', 'name', 'detail', 'path'];

type Ending = Pick<RunResult, 'status' | 'failure' | 'model' | 'unconfirmed'> & { text?: string };

/** A turn under way: the side of `Turn` that is the same for every adapter. */
export class LiveTurn {
  conversationId: string;
  readonly result: Promise<RunResult>;

  private readonly task: RunTask;
  private readonly permissions: Permissions;
  private readonly stopper = new AbortController();
  private readonly over = new AbortController();
  private readonly deliver = deferred<(message: string) => Promise<void>>();
  private usage?: TokenUsage;
  private lastWords = '';
  private lastActivity?: ProgressEvent['type'];
  private messageEnded = false;

  constructor(vendor: string, runTurn: RunTurn, task: RunTask, conversationId = '') {
    this.conversationId = conversationId;
    this.task = task;
    this.permissions = task.permissions ?? { level: 'edit', allow: [] };
    // The turn starts a tick later, so that whoever hears its first event can already steer or stop it.
    this.result = Promise.resolve().then(async () => {
      const { text = this.lastWords, ...ending } = await this.run(runTurn);
      this.over.abort();
      return { vendor, conversationId: this.conversationId, text, usage: this.usage, ...ending };
    });
  }

  async steer(message: string): Promise<void> {
    const missed = whenAborted(this.over.signal).then(() => {
      throw new FleetError('The turn ended before the agent got the message.');
    });
    await Promise.race([this.deliver.promise.then((deliver) => deliver(message)), missed]);
  }

  async stop(): Promise<void> {
    this.stopper.abort();
    await this.result;
  }

  private async run(runTurn: RunTurn): Promise<Ending> {
    const { timeoutMs = Infinity, signal: cancel } = this.task;
    const timeout =
      timeoutMs <= MAX_TIMER_MS ? AbortSignal.timeout(Math.ceil(Math.max(timeoutMs, 0))) : undefined;
    const signal = AbortSignal.any([this.stopper.signal, cancel, timeout].filter((one) => one !== undefined));
    if (signal.aborted) return { status: 'stopped' };

    let ending: Ending;
    try {
      const givenUp = whenAborted(signal).then(() =>
        sleep(STOP_GRACE_MS, undefined, { signal: this.over.signal }),
      );
      const outcome = await Promise.race([runTurn(this.turn(signal)), givenUp]);
      ending = { ...outcome, status: outcome?.status ?? 'ok' };
    } catch (error) {
      ending = { status: 'error', failure: failureOf(error) };
    }

    if (!signal.aborted) return ending;
    if (!timeout || signal.reason !== timeout.reason) return { status: 'stopped' };
    const message = `The agent did not finish within ${describeDuration(timeoutMs)}.`;
    return { status: 'error', failure: { kind: 'timeout', message } };
  }

  private turn(signal: AbortSignal): Turn {
    const { prompt, cwd = process.cwd(), model, effort, images = [], account } = this.task;
    return {
      ...{ prompt, cwd, model, effort, images, account, signal },
      conversationId: this.conversationId || undefined,
      mission: this.task.mission,
      permissions: this.permissions,
      emit: (event) => this.emit(withTextFields(event)),
      endMessage: () => void (this.messageEnded = true),
      ask: (request, withdrawn) =>
        this.ask(request, AbortSignal.any([signal, this.over.signal, ...(withdrawn ? [withdrawn] : [])])),
      onSteer: this.deliver.resolve,
    };
  }

  private emit(event: ProgressEvent): void {
    if (this.over.signal.aborted) return;
    if (event.type === 'session') this.conversationId = event.conversationId;
    else if (event.type === 'usage') this.usage = event.usage;
    else if (event.type === 'text' || event.type === 'thinking') return this.emitProse(event);
    else if (event.type !== 'quota') this.lastActivity = event.type;
    if (event.type === 'tool') this.messageEnded = true;
    this.task.onEvent?.(event);
  }

  private emitProse({ type, text }: { type: 'text' | 'thinking'; text: string }): void {
    if (!text) return;
    if (type === 'text') {
      const continues = !this.messageEnded && this.lastActivity !== 'thinking';
      if (!continues) this.lastWords = '';
      if (this.lastWords.length < MAX_LAST_WORDS) this.lastWords += text;
    }
    const gap = this.messageEnded && this.lastActivity === type ? '\n\n' : '';
    this.messageEnded = false;
    this.lastActivity = type;
    this.task.onEvent?.({ type, text: gap + text });
  }

  private async ask(request: AgentRequest, withdrawn: AbortSignal): Promise<Answer> {
    const refusal: Answer = { decision: 'deny' };
    if (withdrawn.aborted) return refusal;
    try {
      const answer =
        decide(request, this.permissions) ?? this.task.onRequest?.(request, withdrawn) ?? unattended(request);
      return await Promise.race([answer, whenAborted(withdrawn).then(() => refusal)]);
    } catch {
      return refusal;
    }
  }
}

/** Adapters pass on what an agent sent, and all that shows an event takes these fields for text. */
function withTextFields(event: ProgressEvent): ProgressEvent {
  const mistyped = Object.entries(event)
    .filter(([key, value]) => textFields.includes(key) && value !== undefined && typeof value !== 'string')
    .map(([key, value]) => [key, value === null ? '' : JSON.stringify(value)] as const);
  return { ...event, ...Object.fromEntries(mistyped) };
}

function describeDuration(ms: number): string {
  return ms < 60_000 ? `${Math.ceil(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`;
}
