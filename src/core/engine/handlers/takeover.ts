import { FleetError } from '../../errors.ts';
import { randomId } from '../../files.ts';
import { workFolder } from '../../location.ts';
import { sweep } from '../../process/sweep.ts';
import { requeued } from '../../state/events.ts';
import { noteIn } from '../../state/transcript-writer.ts';
import { ensureLinked, isCheckedOut } from '../../worktrees/checkout.ts';
import type { Handler } from '../handler.ts';
import { Roster } from '../roster.ts';
import { messageEvents } from './talking.ts';

const HANDED_BACK =
  'I took this conversation over in my terminal and now hand it back. Finish what is left of the mission, if anything.';

export const takeOver: Handler<'takeOver'> = async (engine, { id }) => {
  const { journal, source, location, runs } = engine;
  const record = Roster.of(engine).latest(id);
  const ship = source.config.ships.find((it) => it.id === record?.ship);
  const conversationId = (runs.handles.get(id)?.status.work ?? record?.work)?.conversation?.id;
  if (!record || !ship || !conversationId) throw new FleetError(`${id} has no conversation to take over.`);
  const { worktree } = record;
  if (worktree) await ensureLinked(location, worktree);
  if (!worktree || !isCheckedOut(worktree))
    throw new FleetError(
      record.state === 'merged'
        ? `${id} is merged.`
        : `The worktree of ${id} is gone. Resume the mission to have it made again.`,
    );

  await engine.mergeQueue.withdraw([id]);
  if (record.state === 'merged') throw new FleetError(`${id} has just been merged.`);
  await runs.stop(record);
  if (record.takeoverId) await sweep(record.takeoverId);
  const takeoverId = randomId();
  journal.record({ type: 'taken-over', id, takeoverId });
  noteIn(location, record.key, 'Taken over in a terminal. What is said there is not shown here.');

  const { mission, work, level = ship.permissions } = record;
  return {
    ...{ takeoverId, ship, conversationId, worktree, base: work.base },
    cwd: workFolder(location, worktree),
    permissions: { level, allow: [...source.config.allow, ...ship.allow] },
    model: mission.model ?? ship.model,
  };
};

export const handBack: Handler<'handBack'> = async (
  engine,
  { id, message = '', takeoverId, wasCutOff },
  token,
) => {
  const record = Roster.of(engine).latest(id);
  if (takeoverId && takeoverId !== record?.takeoverId) return;
  if (!record?.takeoverId) throw new FleetError(`${id} has not been taken over.`);
  await sweep(record.takeoverId);
  const text = message.trim();
  // Finished work needs no turn of the agent, only a commit and a check of what the user did.
  if (record.wasDone && !text) engine.journal.record({ ...requeued(record), errand: 'commit' });
  else if (wasCutOff) engine.journal.record({ type: 'halted', id, state: 'stopped' });
  else engine.journal.record(requeued(record), ...messageEvents(engine, id, text || HANDED_BACK, token));
};
