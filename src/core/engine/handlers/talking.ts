import { exactPattern } from '../../adapter/allow.ts';
import type { AgentRequest, Answer } from '../../adapter/contract.ts';
import { FleetError, UsageError } from '../../errors.ts';
import { MASK } from '../../secrets.ts';
import type { JournalEvent } from '../../state/events.ts';
import { isActive } from '../../state/records.ts';
import type { Handler, EngineParts } from '../handler.ts';
import { Roster } from '../roster.ts';

export const steer: Handler<'steer'> = (engine, { id, message }, token) => {
  const record = Roster.of(engine).latest(id);
  if (!record || !isActive(record))
    throw new FleetError(`${id} is not running. Resume it with your message instead.`);
  engine.journal.record(...messageEvents(engine, id, message, token));
  engine.runs.forwardMessages(record);

  const { steering, phase = 'setup' } = engine.runs.handles.get(id)?.status ?? {};
  if (phase === 'setup' || phase === 'stopping') return { delivery: 'next-run' };
  return { delivery: phase === 'agent' && steering === 'mid-run' ? 'mid-run' : 'after-turn' };
};

export const answer: Handler<'answer'> = async (engine, { id, requestId, answer, always }) => {
  Roster.of(engine).definition(id);
  const { runner, status } = engine.runs.handles.get(id) ?? {};
  const open = status?.requests?.find((it) => it.id === (requestId ?? it.id));
  if (!runner || !open) throw new FleetError(`${id} is not waiting for ${requestId ? 'that' : 'an'} answer.`);
  checkAnswer(id, open.request, answer);

  const command = open.request.kind === 'approval' ? open.request.command : undefined;
  if (always && !command)
    throw new UsageError('Only a command can always be allowed. Approve this request once.');
  if (always && command?.includes(MASK))
    throw new UsageError('The command holds a secret, which must not go in the config. Approve it once.');
  const allow = always && command ? exactPattern(command) : undefined;
  if (allow) await (await import('../../config/edit.ts')).addLocalAllow(engine.location.folder, allow);
  await runner.call('answer', { requestId: open.id, answer, allow }).catch(() => {
    throw new FleetError(`The run of ${id} ended before it had the answer.`);
  });
};

export function messageEvents(
  { journal }: EngineParts,
  id: string,
  text: string,
  token: string,
): JournalEvent[] {
  if (!text.trim()) throw new UsageError('The message is empty.');
  const isRepeat = journal.state.missions.get(id)?.messages.some((message) => message.id === token);
  return isRepeat ? [] : [{ type: 'message', id, message: { id: token, text } }];
}

function checkAnswer(id: string, request: AgentRequest, answer: Answer): void {
  const expected = request.kind === 'question' ? request.questions.length : 0;
  const given = answer.decision === 'answer' ? answer.answers.length : 0;
  if (answer.decision === 'deny' || given === expected) return;
  if (expected === 0) throw new UsageError(`${id} waits for an approval, not for an answer.`);
  const asks =
    expected === 1
      ? 'a question. Give one answer, in quotes'
      : `${expected} questions. Give an answer to each`;
  throw new UsageError(`${id} asks ${asks}, or deny it.`);
}
