import { FleetError } from '../../errors.ts';
import { feedbackMessage, remarksOn } from '../../pull-requests/feedback.ts';
import { GitHub } from '../../pull-requests/github.ts';
import { Remote } from '../../pull-requests/remote.ts';
import { Secrets } from '../../secrets.ts';
import { requeued } from '../../state/events.ts';
import { isActive, targetOf } from '../../state/records.ts';
import type { Handler } from '../handler.ts';
import { Roster } from '../roster.ts';
import { messageEvents } from './talking.ts';

/** GitHub is only read, and the message is journalled with what it holds, so being cut short loses nothing. */
export const sendFeedback: Handler<'sendFeedback'> = async (engine, { id }, token) => {
  const { journal, location, mergeQueue, runs } = engine;
  const record = Roster.of(engine).latest(id);
  if (record?.messages.some((message) => message.id === token)) return;
  const pullRequest = record?.publication?.pullRequest;
  if (!record || pullRequest?.state !== 'open') throw new FleetError(`${id} has no open pull request.`);

  const { closing } = mergeQueue.pullRequests;
  const remote = await Remote.of(location.checkout, targetOf(record) ?? '', closing);
  const github = new GitHub(location.checkout, remote.url, closing);
  const pull = await github.view(pullRequest.number);
  if (pull.state !== 'OPEN') throw new FleetError(`The pull request of ${id} is no longer open.`);
  const remarks = (await remarksOn(github, pull)).filter((it) => !record.sentFeedback?.includes(it.id));
  if (remarks.length === 0) throw new FleetError(`${id} has no failed check or review comment that is new.`);
  const secrets = new Secrets();
  secrets.addCredentialsIn(process.env);
  const text = secrets.mask(await feedbackMessage(remarks));

  await engine.exclusively(async () => {
    await mergeQueue.withdraw([id]);
    const now = journal.state.missions.get(id);
    if (now?.key !== record.key || now.state === 'merged')
      throw new FleetError(`${id} has been merged or discarded meanwhile.`);
    const ids = remarks.map((it) => it.id);
    if (ids.every((it) => now.sentFeedback?.includes(it))) return;
    journal.record(...(isActive(now) ? [] : [requeued(now)]), ...messageEvents(engine, id, text, token), {
      type: 'feedback-sent',
      id,
      ids,
    });
    runs.forwardMessages(now);
  });
};

export const refreshPullRequests: Handler<'refreshPullRequests'> = async ({ source, mergeQueue }) => {
  await source.reload();
  return mergeQueue.pullRequests.refresh();
};
