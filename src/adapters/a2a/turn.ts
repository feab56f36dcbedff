import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SendMessageRequest, TaskState, type StreamResponse } from '@a2a-js/sdk';
import { RequestMalformedError, TaskNotFoundError } from '@a2a-js/sdk/errors';
import type { Answer } from '../../core/adapter/contract.ts';
import { deferred, whenAborted } from '../../core/adapter/deferred.ts';
import { AgentError, failureOf } from '../../core/adapter/failure.ts';
import { readImage } from '../../core/adapter/images.ts';
import type { Turn, TurnOutcome } from '../../core/adapter/turn.ts';
import { connect, tokenAdvice, Unreachable, type Connection } from './connect.ts';
import { saveFiles } from './files.ts';
import { Progress } from './progress.ts';

const pollMs = { first: 100, longest: 2000, whenAskedToWait: 60_000 };
/** With growing waits between them, these take about a minute. */
const MAX_FAILED_POLLS = 30;
/** Unasked, a v0.3 server leaves out what the agent said between two polls. */
const historyLength = 100;
/** How long a stop waits for the task's id, and then for the agent to confirm. */
const CANCEL_MS = 700;

export async function runTurn(url: URL, turn: Turn): Promise<TurnOutcome> {
  const images = await Promise.all(turn.images.map(imagePart));
  const connection = await connect(url, turn.account, turn.signal);
  return new RemoteTurn(connection, turn).run([{ text: turn.prompt }, ...images]);
}

class RemoteTurn {
  private readonly connection: Connection;
  private readonly turn: Turn;
  private readonly progress: Progress;
  private readonly hangUp = new AbortController();
  private readonly heard = deferred();

  constructor(connection: Connection, turn: Turn) {
    this.connection = connection;
    this.turn = turn;
    this.progress = new Progress(turn);
  }

  async run(parts: object[]): Promise<TurnOutcome> {
    // Hanging up does not stop the agent, and cancelling needs the id that comes with its first event.
    void whenAborted(this.turn.signal)
      .then(() => Promise.race([this.heard.promise, sleep(CANCEL_MS)]))
      .then(() => this.hangUp.abort());
    try {
      await this.send(parts).catch((error: Error) => Promise.reject(this.explain(error)));
      await this.answerQuestions();
      this.turn.signal.throwIfAborted();
      return await this.conclude();
    } finally {
      this.hangUp.abort();
      await this.cancelIfOpen();
    }
  }

  /** Resolves when the task is over or waits for something. */
  private async send(parts: object[]): Promise<void> {
    const { client, card } = this.connection;
    const { taskId, contextId } = this.progress;
    // A stream opens with the whole task, images and files included, and the SDK reads no event over 4 MB.
    const streams = card.capabilities?.streaming && !taskId && parts.length === 1;
    const request = SendMessageRequest.fromJSON({
      message: {
        messageId: crypto.randomUUID(),
        role: 'ROLE_USER',
        parts,
        taskId,
        contextId: contextId || this.turn.conversationId,
      },
      configuration: { returnImmediately: !streams },
    });
    const options = { signal: this.hangUp.signal };
    if (streams) {
      await this.listen(client.sendMessageStream(request, options));
    } else {
      const value = await client.sendMessage(request, options);
      this.apply('messageId' in value ? { $case: 'message', value } : { $case: 'task', value });
    }
    await this.follow();
  }

  /** A stream may break, be garbled or time out while the task goes on. `follow` takes it up again. */
  private async listen(events: AsyncIterable<StreamResponse>): Promise<void> {
    let hasBegun = false;
    try {
      for await (const { payload } of events) {
        hasBegun = true;
        this.apply(payload);
        if (!this.progress.isUnderWay) return;
      }
    } catch (error) {
      if (!hasBegun) throw error;
    }
  }

  private async follow(): Promise<void> {
    const { client, card } = this.connection;
    const { signal } = this.hangUp;
    const task = { tenant: '', id: this.progress.taskId };
    for (let round = 0, failures = 0; this.progress.isUnderWay; round++) {
      if (!task.id) throw new AgentError('other', `${card.name} hung up without an answer or a task.`);
      await sleep(Math.min(pollMs.first * 2 ** round, pollMs.longest), undefined, { signal });
      try {
        await this.poll();
        failures = 0;
      } catch (error) {
        if (signal.aborted || !isPassing(error) || ++failures > MAX_FAILED_POLLS) throw error;
        const { message, resetAt } = failureOf(error);
        if (failures === 1)
          this.turn.emit({ type: 'note', level: 'warning', text: `${message} Trying again.` });
        if (resetAt)
          await sleep(Math.min(Date.parse(resetAt) - Date.now(), pollMs.whenAskedToWait), undefined, {
            signal,
          });
        continue;
      }
      if (this.progress.isUnderWay && card.capabilities?.streaming)
        await this.listen(client.resubscribeTask(task, { signal })).catch(() => {});
    }
  }

  private async poll(): Promise<void> {
    const request = { tenant: '', id: this.progress.taskId, historyLength };
    this.apply({
      $case: 'task',
      value: await this.connection.client.getTask(request, { signal: this.hangUp.signal }),
    });
  }

  /** An agent that asks again after it was left without an answer gets no second refusal. */
  private async answerQuestions(): Promise<void> {
    let wasRefused = false;
    while (this.progress.isWaiting) {
      const { state, statusText } = this.progress;
      const needsRights = state === TaskState.TASK_STATE_AUTH_REQUIRED;
      const question = needsRights
        ? {
            text: `The agent needs your authorization. ${statusText}`,
            options: [{ label: 'I have given it' }],
          }
        : { text: statusText || 'The agent needs more input.', options: [] };
      const answer = await this.turn.ask({ kind: 'question', questions: [question] });
      if (this.turn.signal.aborted || ((wasRefused || needsRights) && answer.decision === 'deny')) return;
      wasRefused = answer.decision === 'deny';
      // Rights are given elsewhere, and then the agent may go on unasked. A task that is over takes no message.
      if (needsRights) await this.poll();
      if (this.progress.state === state) {
        this.progress.markAnswered();
        await this.send([{ text: wordsOf(answer) }]);
      } else await this.follow();
    }
  }

  private async conclude(): Promise<TurnOutcome> {
    const { state, statusText, artifactText, deliveries } = this.progress;
    const { name } = this.connection.card;
    switch (state) {
      case TaskState.TASK_STATE_COMPLETED:
        await saveFiles(deliveries, this.turn);
        return { text: artifactText || undefined };
      case TaskState.TASK_STATE_INPUT_REQUIRED:
        return { status: 'incomplete' };
      case TaskState.TASK_STATE_AUTH_REQUIRED:
        throw new AgentError('auth', `${name} needs credentials. ${statusText || tokenAdvice}`);
      case TaskState.TASK_STATE_REJECTED:
        throw new AgentError('other', `${name} rejected the task. ${statusText}`);
      case TaskState.TASK_STATE_CANCELED:
        throw new AgentError('other', `${name} cancelled the task. ${statusText}`);
      default:
        throw new AgentError('other', `${name} failed. ${statusText}`);
    }
  }

  private async cancelIfOpen(): Promise<void> {
    const { taskId: id, isUnderWay, isWaiting } = this.progress;
    if (!id || !(isUnderWay || isWaiting)) return;
    try {
      const signal = AbortSignal.timeout(CANCEL_MS);
      await this.connection.client.cancelTask({ tenant: '', id, metadata: undefined }, { signal });
    } catch {
      const text = `The agent did not confirm that it cancelled task ${id}. It may still be working.`;
      this.turn.emit({ type: 'note', level: 'warning', text });
    }
  }

  /** A server must refuse a conversation that it no longer has, but the protocol has no code for that. */
  private explain(error: Error): Error {
    const isRefusal = error instanceof RequestMalformedError || error instanceof TaskNotFoundError;
    return isRefusal && this.turn.conversationId && !this.progress.taskId && /context/i.test(error.message)
      ? new AgentError('lost-conversation', `${this.connection.card.name}: ${error.message}`)
      : error;
  }

  private apply(event: StreamResponse['payload']): void {
    this.progress.apply(event);
    this.heard.resolve();
  }
}

/** Errors of the server's own, a proxy's page and a body that breaks off all may pass. */
function isPassing(error: unknown): boolean {
  if (!(error instanceof AgentError)) return !(error instanceof TaskNotFoundError);
  return error instanceof Unreachable || ['overloaded', 'limit'].includes(error.kind);
}

function wordsOf(answer: Answer): string {
  if (answer.decision === 'answer') return answer.answers.join('\n');
  return answer.decision === 'allow' ? 'Yes.' : (answer.reason ?? 'The user gave no answer.');
}

async function imagePart(path: string): Promise<object> {
  const { mediaType, base64 } = await readImage(path);
  return { raw: base64, mediaType, filename: basename(path) };
}
