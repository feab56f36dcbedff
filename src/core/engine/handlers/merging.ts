import { FleetError } from '../../errors.ts';
import { requeued } from '../../state/events.ts';
import { isBusy, type MissionRecord } from '../../state/records.ts';
import type { Handler } from '../handler.ts';
import { Roster } from '../roster.ts';

export const merge: Handler<'merge'> = async (engine, { ids, squash }) => {
  const { journal, source, mergeWatch } = engine;
  await source.reload();
  await mergeWatch.look();
  const roster = Roster.of(engine);
  for (const id of ids ?? []) {
    const { state = 'idle', raceOf } = roster.record(id) ?? {};
    if (raceOf) throw new FleetError(`${id} is an entry of a race. Keep it, and then merge ${raceOf}.`);
    if (state !== 'done' && state !== 'merged')
      throw new FleetError(
        `${id} is ${state === 'manual' ? 'taken over' : state}, and only a mission that is done can be merged.`,
      );
  }

  const isDone = (id: string): boolean => journal.state.missions.get(id)?.state === 'done';
  const isWanted = ({ mission, adHoc }: MissionRecord): boolean =>
    !adHoc && roster.record(mission.id) !== undefined;
  const wanted = new Set(
    (ids ?? [...journal.state.missions.values()].filter(isWanted).map(({ mission }) => mission.id)).filter(
      isDone,
    ),
  );
  // A set's iterator also visits what is added on the way.
  for (const id of wanted)
    journal.state.missions
      .get(id)
      ?.mission.depends.filter(isDone)
      .forEach((it) => wanted.add(it));

  const landing = {
    by: 'user',
    squash: squash ?? source.config.merge.method === 'squash',
    mends: 0,
  } as const;
  journal.record(...[...wanted].map((id) => ({ type: 'landing', id, landing }) as const));
  return { ids: [...wanted] };
};

export const update: Handler<'update'> = async (engine, { id, byHand }) => {
  const { journal, source, mergeQueue } = engine;
  const record = Roster.of(engine).latest(id);
  // An update needs no turn of the agent, so it would pass off work that is half made as done.
  const isFinishedWork = (): boolean =>
    record?.state === 'done' || (!isBusy(record) && record?.work.nextBase !== undefined);
  const isUnmerged = (it: string): boolean =>
    (journal.state.missions.get(it)?.state ?? 'merged') !== 'merged';
  const unmerged = source.config.merge.mode === 'pr' ? undefined : record?.mission.depends.find(isUnmerged);
  if (unmerged)
    throw new FleetError(
      `${id} builds on ${unmerged}, which the target does not hold yet. Merge that first.`,
    );

  if (isFinishedWork()) await mergeQueue.withdraw([id]);
  if (!record || !isFinishedWork()) throw new FleetError(`${id} has no finished work to bring up to date.`);
  journal.record({ ...requeued(record), errand: byHand ? 'update-by-hand' : 'update' });
};
