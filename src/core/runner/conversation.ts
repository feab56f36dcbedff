import { accountKey } from '../adapter/account.ts';
import type { Failure, RunResult } from '../adapter/contract.ts';
import { FleetError } from '../errors.ts';
import { randomId } from '../files.ts';
import { firstLine } from '../format.ts';
import { handOver } from './hand-over.ts';
import { checkForLimit } from './limits.ts';
import { briefing, CARRY_ON, paragraphs } from './prompts.ts';
import { approveStartupFiles } from './startup-files.ts';
import { takeTurn, type TurnParts } from './turn.ts';

const SUMMARY_LENGTH = 20_000;
/** An agent that is silent for longer waits for its model, and leaves the machine to other work. */
const START_MS = 1500;

/** The agent's turn ended in any way but success. */
export class TurnFailed extends FleetError {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

/**
 * Has the agent work on the mission: from the brief, in its conversation, or from a hand-over where that
 * cannot go on. The user's pending messages go along, and so does a `request` of Fleet's own.
 */
export async function converse(parts: TurnParts, request?: string): Promise<void> {
  const { run, inbox } = parts;
  await admitAgent(parts);

  const messages = inbox.pending;
  const news = paragraphs(request, ...messages.map(({ text }) => text));
  const conversationId = resumableConversation(parts);
  const needsHandOver = run.work.briefed === true;
  if (!needsHandOver) run.log({ type: 'prompt', from: 'brief', text: run.spec.mission.brief });
  if (request || (conversationId && !news))
    run.log({ type: 'prompt', from: 'fleet', text: request ?? CARRY_ON });
  for (const { text } of messages) run.log({ type: 'prompt', from: 'user', text });

  let result: RunResult | undefined;
  if (conversationId) {
    result = await takeTurn(parts, { conversationId, prompt: news || CARRY_ON, messages });
  }
  if (!result || result.failure?.kind === 'lost-conversation') {
    const earlier = inbox.delivered.filter((message) => !messages.includes(message));
    const past = needsHandOver && (await handOver(run, earlier));
    if (past) {
      const id = randomId();
      const hasMoved = run.work.conversation && !conversationId;
      run.log({
        type: 'tool',
        id,
        name: 'Hand-over',
        detail: `to a new conversation${hasMoved ? ` on ${run.spec.ship.id}` : ''}`,
      });
      run.log({ type: 'tool-result', id, ok: true, output: past });
    }
    const prompt = paragraphs(run.spec.mission.brief, briefing(run.spec), past, news);
    run.establish({ conversation: undefined });
    result = await takeTurn(parts, { prompt, messages });
  }
  await conclude(parts, result);
  // The answer to a request of Fleet's own says nothing of the mission as a whole.
  if (!request || messages.length > 0) run.establish({ summary: run.lastWords });
}

/** Has the agent do one thing before the mission proper, in a conversation that is not kept. */
export async function converseAside(parts: TurnParts, prompt: string): Promise<void> {
  const { run } = parts;
  await admitAgent(parts);
  run.log({ type: 'prompt', from: 'fleet', text: prompt });
  await conclude(parts, await takeTurn(parts, { prompt, messages: [], isAside: true }));
}

async function admitAgent({ run, loaded, requests }: TurnParts): Promise<void> {
  // An adapter may start its agent with no folder or environment of its own.
  process.chdir(run.cwd);
  Object.assign(process.env, run.variables());
  await approveStartupFiles(run, loaded.adapter.startupFiles ?? [], requests);
  if (run.spec.errand) run.establish({ updateTurns: (run.work.updateTurns ?? 0) + 1 });
  run.isUnworked = false;
  run.enter('agent', 'Starting');
  setTimeout(() => run.job.reporter.mention({ hasStarted: true }), START_MS);
}

function resumableConversation({ run, loaded }: TurnParts): string | undefined {
  const { conversation, briefed } = run.work;
  const isOwn = briefed && conversation?.account === accountKey(run.spec.ship, run.location);
  return isOwn && loaded.adapter.capabilities.resume ? conversation?.id : undefined;
}

async function conclude(
  { run, loaded }: TurnParts,
  { status, text, failure, unconfirmed }: RunResult,
): Promise<void> {
  run.job.signal.throwIfAborted();
  if (status === 'ok') {
    run.lastWords = text.slice(0, SUMMARY_LENGTH);
    return run.establish({ unconfirmed });
  }
  const said = firstLine(text, 300);
  const ending = status === 'error' ? 'The agent failed' : 'The agent ended before it had finished';
  throw new TurnFailed(
    await checkForLimit(
      run,
      loaded,
      failure ?? { kind: 'other', message: said ? `${ending}: ${said}` : `${ending}.` },
    ),
  );
}
