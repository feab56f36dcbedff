import { FleetError } from '../../errors.ts';
import { sweep } from '../../process/sweep.ts';
import type { Queued } from '../../state/events.ts';
import { isActive, isBusy, isFinished, isMerging } from '../../state/records.ts';
import type { Handler, EngineParts } from '../handler.ts';
import { Roster } from '../roster.ts';
import { queueEvents } from './queueing.ts';
import { messageEvents, steer } from './talking.ts';

export const run: Handler<'run'> = async (engine, { ids, unattended = false, anyway }) => {
  engine.launcher.warmUp(engine.caller);
  await engine.source.reload();
  await engine.mergeWatch.look();
  const roster = Roster.of(engine);
  const wanted = roster.withPrerequisites(ids ?? roster.unfinished());
  // One that is on an errand was finished, and is on its way to the target.
  const unfinished = wanted.filter(
    (id) => !isFinished(roster.record(id)) && (anyway || !roster.record(id)?.errand),
  );
  const events = await queueEvents(engine, unfinished, { unattended });
  // Running anyway changes nothing else about a mission that already waits.
  const forced = (event: Queued): Queued => {
    const record = roster.record(event.mission.id);
    const { placement, errand, landing, unattended } = record?.state === 'queued' ? record : event;
    return { ...event, errand, landing, unattended, placement: { ...placement, anyway } };
  };
  engine.journal.record(...(anyway ? events.map(forced) : events));
  const landing = [...engine.journal.state.missions].filter(([, it]) => !ids && isMerging(it));
  return { ids: [...new Set([...wanted, ...landing.map(([id]) => id)])] };
};

export const resume: Handler<'resume'> = async (engine, { id, message = '', unattended = false }, token) => {
  await engine.source.reload();
  const roster = Roster.of(engine);
  const record = roster.latest(id);
  if (record?.run?.stopping) await engine.runs.stop(record);
  if (isBusy(record))
    return message.trim() ? steer(engine, { id, message }, token) : { delivery: 'next-run' };

  if (record?.work.briefed && record.state !== 'merged' && !roster.record(id)) {
    throw new FleetError(
      `The brief of ${id} has changed. Run it to start afresh, or change the brief back to resume it.`,
    );
  }
  const queued = await queueEvents(engine, roster.withPrerequisites([id]), { unattended });
  if (roster.record(id)?.state === 'merged')
    throw new FleetError(`${id} is merged. Start a new mission instead.`);
  if (!queued.some(({ mission }) => mission.id === id) && !isBusy(roster.latest(id))) {
    throw new FleetError(`${id} waits for a race to be decided. Keep one of its entries first.`);
  }
  engine.journal.record(...queued, ...(message.trim() ? messageEvents(engine, id, message, token) : []));
  return { delivery: 'next-run' };
};

export const stop: Handler<'stop'> = async (engine, { ids }) => {
  // Twice, since a command that came first may still be about to queue something.
  const earlierCommands = engine.exclusively(() => Promise.resolve());
  const stopped = await Promise.all([stopNow(engine, ids), earlierCommands.then(() => stopNow(engine, ids))]);
  return { ids: [...new Set(stopped.flat())] };
};

async function stopNow(engine: EngineParts, ids?: string[]): Promise<string[]> {
  const { journal, runs, mergeQueue } = engine;
  const roster = Roster.of(engine);
  const named = ids ? ids.flatMap((id) => roster.latest(id) ?? []) : [...journal.state.missions.values()];
  const landing = named.filter(isMerging).map(({ mission }) => mission.id);
  const pushing = mergeQueue.pullRequests.withdraw(named);
  const active = named.filter(isActive);
  const takeovers = active.flatMap(({ takeoverId }) => takeoverId ?? []);

  // The queue first, so that nothing starts in a slot that a stopped run frees.
  const waiting = active.filter((record) => !record.run);
  journal.record(
    ...waiting.map(({ mission }) => ({ type: 'halted', id: mission.id, state: 'stopped' }) as const),
  );
  await Promise.all([
    ...active.map((record) => runs.stop(record)),
    ...takeovers.map((takeoverId) => sweep(takeoverId)),
    mergeQueue.withdraw([...landing, ...pushing]),
  ]);
  return [...active.map(({ mission }) => mission.id), ...landing, ...pushing];
}
