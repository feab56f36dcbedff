import { randomId, safeName } from '../../files.ts';
import { readHead } from '../../git/refs.ts';
import type { Queued } from '../../state/events.ts';
import { isBusy, racedMissions, type Origin } from '../../state/records.ts';
import { noteIn } from '../../state/transcript-writer.ts';
import type { EngineParts } from '../handler.ts';
import { Roster } from '../roster.ts';
import { forget } from './discarding.ts';

export type Terms = Pick<Queued, 'unattended' | 'placement' | 'adHoc'>;

/** The events that queue these missions as the config now has them. Those that run are left as they are. */
export async function queueEvents(
  engine: EngineParts,
  ids: readonly string[],
  terms: Terms,
  roster = Roster.of(engine),
): Promise<Queued[]> {
  const { location, source, journal, probes, mergeQueue } = engine;
  const isFree = (id: string): boolean => !isBusy(journal.state.missions.get(id));
  engine.registry.environment = engine.caller;
  probes.onQueuing();
  const [{ branch, commit }] = await Promise.all([readHead(location.checkout), mergeQueue.withdraw(ids)]);
  const checkedOut: Origin = branch ? { target: branch } : { commit };

  const events: Queued[] = [];
  const raced = racedMissions(journal.state.missions);
  const undecided = new Set<string>();
  for (const id of ids) {
    const mission = roster.definition(id);
    const record = roster.record(id);
    if (!isFree(id) || record?.state === 'merged') continue;
    // A mission in a race waits for the user to keep an entry, and so does all that depends on it.
    const isRaced = !record && raced.has(id);
    if (isRaced || (!record?.work.briefed && mission.depends.some((it) => undecided.has(it)))) {
      undecided.add(id);
      continue;
    }
    engine.runs.environments.set(id, engine.caller);
    const key = record?.key ?? newKey(id);
    const replaced = record ? undefined : journal.state.missions.get(id);
    const ref = replaced && (await forget(engine, replaced));
    if (ref) noteIn(location, key, `The work on the earlier brief is kept as ${ref}.`);

    const target = mission.target_branch ?? source.config.merge.target_branch;
    const origin = target ? { target } : record?.work.briefed ? record.origin : checkedOut;
    events.push({ type: 'queued', key, mission, origin, ...terms });
  }
  return events.filter(({ mission }) => isFree(mission.id));
}

export function newKey(id: string): string {
  return `${safeName(id)}-${randomId()}`;
}
