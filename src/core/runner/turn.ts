import { resolve } from 'node:path';
import { accountKey } from '../adapter/account.ts';
import type { Failure, ProgressEvent, ResumeOptions, RunResult } from '../adapter/contract.ts';
import type { LoadedShip } from '../adapter/load-ship.ts';
import { openConversation } from '../adapter/open.ts';
import { sumUsage } from '../adapter/usage.ts';
import { describeToolCall, firstLine } from '../format.ts';
import { type Message } from '../state/records.ts';
import { untilAborted } from '../waiting.ts';
import type { RunContext } from './context.ts';
import type { Inbox } from './inbox.ts';
import { limitBeforeTurn, noteTurnQuota } from './limits.ts';
import type { Requests } from './requests.ts';

/** How long a stopped agent has to end its turn in good order, before the sweep. */
const STOP_GRACE_MS = 1800;

export interface TurnParts {
  run: RunContext;
  loaded: LoadedShip;
  inbox: Inbox;
  requests: Requests;
}

export interface TurnOrders {
  prompt: string;
  /** The conversation to continue. */
  conversationId?: string;
  /** The user's messages that the prompt holds. */
  messages: readonly Message[];
  /** A turn that is not about the brief gets neither its images nor the user's steering. */
  isAside?: boolean;
}

/** Runs one turn of the agent, and turns what it does into transcript and status. */
export async function takeTurn(
  { run, loaded, inbox, requests }: TurnParts,
  orders: TurnOrders,
): Promise<RunResult> {
  const { job, spec, location } = run;
  const { adapter, account } = loaded;
  const limit = limitBeforeTurn(run);
  if (limit) return { vendor: adapter.vendor, conversationId: '', text: '', status: 'error', failure: limit };

  const usageBefore = job.reporter.status.usage ?? {};
  const accountId = accountKey(spec.ship, location);
  const interruption = new AbortController();
  const signal = AbortSignal.any([job.signal, interruption.signal]);
  const interrupt = (failure: Failure): void => interruption.abort(failure);
  let overage: Failure | undefined;
  let conversationId = orders.conversationId;
  let hasSpoken = false;
  let isBetweenRequests = false;

  function join(id: string): void {
    // Some agents answer an id that they do not know by starting an empty conversation.
    if (orders.conversationId && id !== orders.conversationId) {
      return interrupt({ kind: 'lost-conversation', message: 'The agent does not know the conversation.' });
    }
    conversationId = id;
    if (!orders.isAside && run.work.conversation?.id !== id)
      run.establish({ conversation: { id, account: accountId }, briefed: true });
  }

  function noteReceipt(): void {
    if (!orders.isAside && !run.work.briefed) run.establish({ briefed: true });
    inbox.markDelivered(orders.messages);
  }

  function onEvent(event: ProgressEvent): void {
    if (interruption.signal.aborted) return;
    if (event.type === 'session') {
      join(event.conversationId);
      const steer = adapter.capabilities.steer === 'mid-run' && adapter.steer?.bind(adapter);
      if (steer && !orders.isAside)
        inbox.openTo((text) => steer(event.conversationId, text), orders.messages);
    } else if (event.type === 'usage') {
      job.reporter.mention({ usage: sumUsage([usageBefore, event.usage]) });
    } else if (event.type === 'quota') {
      overage = noteTurnQuota(run, event.quota);
    } else {
      hasSpoken ||= event.type === 'text';
      if (event.type !== 'note') noteReceipt();
      run.log(event);
      isBetweenRequests = event.type === 'tool-result';
      const activity = describeActivity(event, run.cwd);
      if (activity && activity !== job.reporter.status.activity)
        job.reporter.mention({ activity, hasStarted: true });
    }
    // Between a tool's result and the next reply, no work is lost.
    if (overage && isBetweenRequests) interrupt(overage);
  }

  const options: ResumeOptions = {
    cwd: run.cwd,
    account,
    model: spec.model,
    mission: {
      id: spec.mission.id,
      branch: run.work.branch ?? '',
      agent: spec.ship.adapter,
      depends: spec.mission.depends,
    },
    effort: spec.mission.effort,
    images:
      !orders.conversationId && !orders.isAside
        ? spec.mission.images?.map((path) => resolve(location.folder, path))
        : undefined,
    permissions: requests.permissions,
    signal,
    onEvent,
    onRequest: (request, withdrawn) => requests.ask(request, withdrawn),
  };
  // An adapter written to the bare interface knows nothing of signals.
  const stop = (): void => void (conversationId && adapter.stop?.(conversationId).catch(() => {}));
  signal.addEventListener('abort', stop);
  try {
    const turn = orders.conversationId
      ? adapter.resume(orders.conversationId, orders.prompt, options)
      : openConversation(adapter, { ...options, prompt: orders.prompt });
    const result = await untilAborted(turn, job.signal, STOP_GRACE_MS);

    if (result.conversationId) join(result.conversationId);
    if (result.usage) job.reporter.record({ usage: sumUsage([usageBefore, result.usage]) });
    if (interruption.signal.aborted)
      return { ...result, status: 'error', failure: interruption.signal.reason as Failure };
    if (result.status === 'ok') noteReceipt();
    if (result.status === 'ok' && result.text && !hasSpoken) run.log({ type: 'text', text: result.text });
    return result;
  } finally {
    signal.removeEventListener('abort', stop);
    requests.withdrawAll();
    await untilAborted(inbox.close(), job.signal);
  }
}

function describeActivity(event: ProgressEvent, folder: string): string | undefined {
  if (event.type === 'tool') return firstLine(describeToolCall(event, folder));
  if (event.type === 'text') return 'Writing';
  return event.type === 'thinking' || event.type === 'tool-result' ? 'Thinking' : undefined;
}
