import { FleetError } from '../../errors.ts';
import { requeued } from '../../state/events.ts';
import { isBusy, type MissionRecord } from '../../state/records.ts';
import { bringBack, setAside } from '../../worktrees/set-aside.ts';
import { savedRef } from '../../worktrees/snapshots.ts';
import type { Handler, EngineParts } from '../handler.ts';
import { Roster } from '../roster.ts';

export const discard: Handler<'discard'> = async (engine, { id }) => {
  const record = Roster.of(engine).latest(id);
  if (!record) return {};
  if (isBusy(record)) throw new FleetError(`${id} is running. Stop it first.`);
  await engine.mergeQueue.withdraw([id]);
  if (record.state === 'merged') throw new FleetError(`${id} is merged, so there is nothing to discard.`);
  return { ref: await forget(engine, record) };
};

export const undoDiscard: Handler<'undoDiscard'> = async ({ journal, location }, { id }) => {
  const record = journal.state.discarded.get(id);
  if (!record) throw new FleetError(`No work of ${id} has been discarded.`);
  if (journal.state.missions.has(id))
    throw new FleetError(
      `${id} has run again since. Its earlier work is in git, as ${savedRef(record.key)}.`,
    );
  await bringBack(location, record);
  // A merge would land the branch alone, so a run first puts the user's edits on it.
  const isQueued = record.state === 'done' && record.hadEdits === true;
  journal.record(
    { type: 'restored', id },
    ...(isQueued ? [{ ...requeued(record), errand: 'commit' as const }] : []),
  );
  return { isQueued };
};

/** Keeps the work under a ref, which it names, and lets go of the rest. */
export async function forget(
  { location, journal, pool }: EngineParts,
  record: MissionRecord,
): Promise<string | undefined> {
  const { id } = record.mission;
  if (record.state === 'queued') journal.record({ type: 'halted', id, state: 'stopped' });
  const aside = record.state === 'merged' ? undefined : await setAside(location, record);
  journal.record({ type: 'discarded', id, ...aside });
  if (record.worktree) pool.retire(record.worktree, aside?.ref);
  return aside?.ref;
}
