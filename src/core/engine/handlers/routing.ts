import { FleetError, UsageError } from '../../errors.ts';
import { explain as explainRoutes } from '../../routing/explain.ts';
import { queuedRecord } from '../../state/events.ts';
import { isBusy, isFinished, type MissionRecord } from '../../state/records.ts';
import type { Handler } from '../handler.ts';
import { Roster } from '../roster.ts';
import { queueEvents } from './queueing.ts';

export const explain: Handler<'explain'> = async (engine, { ids }) => {
  await engine.probes.onRequest();
  const roster = Roster.of(engine);
  const asIfQueued = (id: string): MissionRecord | [] => {
    const record = roster.record(id);
    if (isBusy(record) || isFinished(record)) return [];
    if (record?.state === 'queued') return record;
    const event = { key: record?.key ?? '', mission: roster.definition(id), origin: { commit: 'HEAD' } };
    return queuedRecord({ type: 'queued', ...event, unattended: false }, record);
  };
  return explainRoutes(
    engine.situation(),
    roster.withPrerequisites(ids ?? roster.unfinished()).flatMap(asIfQueued),
  );
};

export const move: Handler<'move'> = async (engine, { id, ship }) => {
  const roster = Roster.of(engine);
  const record = roster.latest(id);
  const ships = engine.probes.standings().map((it) => it.ship.id);
  if (!ships.includes(ship))
    throw new UsageError(`There is no enabled ship "${ship}". The ships are: ${ships.join(', ')}.`);
  if (record?.state === 'manual') throw new FleetError(`${id} is taken over. Hand it back first.`);
  if (roster.record(id)?.state === 'merged') throw new FleetError(`${id} is merged.`);

  const problemOf = (): string | undefined =>
    engine.probes.standings().find((it) => it.ship.id === ship)?.problem;
  if (problemOf()) await engine.probes.onRequest(['report'], ship);
  if (problemOf()) throw new FleetError(`${id} stays where it is. ${problemOf()}`);

  if (record) await engine.runs.stop(record);
  const events = await queueEvents(engine, roster.withPrerequisites([id]), {
    unattended: record?.unattended ?? false,
  });
  engine.journal.record(
    ...events.map((event) => (event.mission.id === id ? { ...event, placement: { ship } } : event)),
  );
};
