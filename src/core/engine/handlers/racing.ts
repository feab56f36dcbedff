import type { Mission } from '../../config/types.ts';
import { FleetError, UsageError } from '../../errors.ts';
import { safeName } from '../../files.ts';
import { tryGit } from '../../git/git.ts';
import { branchTip } from '../../git/refs.ts';
import { autoLanding } from '../../landing/order.ts';
import { screen, type Screening } from '../../routing/fit.ts';
import { isActive, isFinished, type MissionRecord } from '../../state/records.ts';
import { copyRecord } from '../../state/recovery.ts';
import { noteIn } from '../../state/transcript-writer.ts';
import type { Handler, EngineParts } from '../handler.ts';
import { Roster } from '../roster.ts';
import { forget } from './discarding.ts';
import { queueEvents } from './queueing.ts';
import { stop } from './running.ts';

export const race: Handler<'race'> = async (engine, { id, ships = [], unattended = false }) => {
  const { source, journal, probes, exclusively } = engine;
  await source.reload();
  if (ships.length === 0) await probes.onRequest(['report', 'models']);

  return exclusively(async () => {
    await engine.mergeWatch.look();
    const mission = await raceable(engine, id);
    const entries = chooseShips(engine, mission, ships).map((ship) => entryFor(engine, mission, ship));
    const ids = entries.map((entry) => entry.id);
    const roster = new Roster([...source.config.missions, ...entries], journal.state.missions);
    const unfinished = roster.withPrerequisites(ids).filter((it) => !isFinished(roster.record(it)));

    const unstarted = journal.state.missions.get(id);
    if (unstarted) await forget(engine, unstarted);
    const events = await queueEvents(engine, unfinished, { unattended }, roster);
    journal.record(
      ...events.map((event) =>
        ids.includes(event.mission.id) ? { ...event, adHoc: true, raceOf: id } : event,
      ),
    );
    return { ids };
  });
};

export const keep: Handler<'keep'> = async (engine, { id }, token) => {
  const { location, journal, source, exclusively } = engine;
  const rivalsOf = ({ raceOf }: Entry): MissionRecord[] =>
    [...journal.state.missions.values()].filter(
      (it) => it.raceOf === raceOf && it.mission.id !== id && it.state !== 'merged',
    );
  await stop(
    engine,
    { ids: [id, ...rivalsOf(keepable(engine, id)).map(({ mission }) => mission.id)] },
    token,
  );

  return exclusively(async () => {
    const winner = keepable(engine, id);
    const { raceOf, key, ship, state } = winner;
    const listed = source.config.missions.find((mission) => mission.id === raceOf);
    const mission = { ...winner.mission, id: raceOf, branch: listed?.branch };
    for (const rival of rivalsOf(winner)) await forget(engine, rival);

    const branch = await renameBranch(engine, winner, mission.branch ?? `fleet/${safeName(raceOf)}`);
    journal.record(
      { type: 'kept', id, mission, branch },
      ...(state === 'done' ? autoLanding(raceOf, source.config.merge) : []),
    );
    copyRecord(location, journal.state.missions.get(raceOf) as MissionRecord);
    noteIn(location, key, `The entry of ${ship} was kept, and is now ${raceOf}.`);
    return { id: raceOf };
  });
};

type Entry = MissionRecord & { raceOf: string };

async function raceable(engine: EngineParts, id: string): Promise<Mission> {
  const roster = Roster.of(engine);
  const mission = roster.definition(id);
  const latest = roster.latest(id);
  if (latest && isActive(latest)) throw new FleetError(`${id} is ${latest.state}. Stop it first.`);
  if (roster.record(id)?.state === 'merged') throw new FleetError(`${id} is merged.`);
  if (roster.record(id)?.work.briefed) throw new FleetError(`${id} has run already. Discard it first.`);
  if (!engine.source.config.missions.includes(mission))
    throw new FleetError(`${id} is not in the config, so it cannot be raced.`);
  if (
    mission.branch &&
    !latest?.work.ownsBranch &&
    (await branchTip(engine.location.checkout, mission.branch))
  )
    throw new FleetError(`${id} continues the branch ${mission.branch}, which only one ship can do.`);
  return mission;
}

/** A metered ship races only when it is named, or when the policy would let it take the mission anyway. */
function chooseShips(engine: EngineParts, mission: Mission, named: readonly string[]): string[] {
  const { matching, able } = screenFor(engine, { ...mission, agent: undefined, model: undefined });
  const known = matching.map(({ ship }) => ship.id);
  const unknown = named.find((ship) => !known.includes(ship));
  if (unknown !== undefined)
    throw new UsageError(`There is no enabled ship "${unknown}". The ships are: ${known.join(', ')}.`);
  const ships = named.length > 0 ? [...new Set(named)] : able.map(({ ship }) => ship.id);
  if (ships.length < 2)
    throw new UsageError(`A race needs two ships or more. Name some of: ${known.join(', ')}.`);
  return ships;
}

function entryFor(engine: EngineParts, mission: Mission, ship: string): Mission {
  const id = `${mission.id}@${ship}`;
  if (engine.source.config.missions.some((it) => it.id === id))
    throw new FleetError(`The race needs the id ${id}, which a mission has. Rename that mission.`);
  // A model and an effort are in one vendor's terms.
  const isMeant = screenFor(engine, mission).matching.some((candidate) => candidate.ship.id === ship);
  return {
    ...mission,
    id,
    agent: ship,
    branch: undefined,
    ...(!isMeant && { model: undefined, effort: undefined }),
  };
}

function screenFor({ probes, source }: EngineParts, mission: Mission): Screening {
  const candidates = probes.standings().map((standing) => ({ ...standing, hasFreeSlot: true }));
  return screen({ mission }, candidates, source.config.policy);
}

function keepable(engine: EngineParts, id: string): Entry {
  const record = Roster.of(engine).latest(id);
  if (!record?.raceOf) throw new UsageError(`${id} is no entry of a race.`);
  const { raceOf, work } = record;
  if (isActive(record)) throw new FleetError(`${id} has not finished. Wait for it, or stop it.`);
  if (!work.briefed) throw new FleetError(`${id} has done no work to keep.`);
  if (engine.journal.state.missions.has(raceOf))
    throw new FleetError(`${raceOf} has a result of its own by now. Discard that first.`);
  return { ...record, raceOf };
}

/** Where the name is taken, the entry's own stays. */
async function renameBranch(
  { location }: EngineParts,
  { work }: MissionRecord,
  name: string,
): Promise<string | undefined> {
  const { ok } = await tryGit(location.checkout, ['branch', '--move', '--', work.branch ?? '', name]);
  return ok ? name : work.branch;
}
