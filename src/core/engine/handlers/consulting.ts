import { FleetError, UsageError } from '../../errors.ts';
import { randomId } from '../../files.ts';
import { git } from '../../git/git.ts';
import { isNamed } from '../../routing/fit.ts';
import { setAside } from '../../worktrees/set-aside.ts';
import type { Handler } from '../handler.ts';
import { Roster } from '../roster.ts';
import { queueEvents } from './queueing.ts';
import { stop } from './running.ts';

export const consult: Handler<'consult'> = async (engine, { brief, agent }) => {
  const { source, journal, probes } = engine;
  await source.reload();
  const ships = probes.standings().map(({ ship }) => ship);
  if (agent && !ships.some((ship) => isNamed(ship, agent)))
    throw new UsageError(
      `No ship is or runs "${agent}". The ships are: ${ships.map(({ id }) => id).join(', ')}.`,
    );

  const id = `planner-${randomId().slice(0, 6)}`;
  const mission = { id, brief, agent, depends: [], permissions: 'read-only' as const, allow_empty: true };
  const roster = new Roster([mission], journal.state.missions);
  journal.record(...(await queueEvents(engine, [id], { unattended: true, adHoc: true }, roster)));
  return { id };
};

export const dismiss: Handler<'dismiss'> = async (engine, { id }, token) => {
  const { location, journal, pool, exclusively } = engine;
  const found = journal.state.missions.get(id);
  if (!found) return;
  if (!found.adHoc || found.raceOf) throw new FleetError(`${id} is no planner. Discard it instead.`);
  await stop(engine, { ids: [id] }, token);

  const worktree = await exclusively(async () => {
    const record = journal.state.missions.get(id);
    const aside = record && (await setAside(location, record));
    // It could only read. Should its worktree hold anything even so, the gate before removal keeps that.
    if (aside) await git(location.checkout, ['update-ref', '-d', aside.ref]);
    journal.record({ type: 'discarded', id });
    if (record?.worktree) pool.retire(record.worktree);
    return record?.worktree;
  });
  if (worktree) await pool.reasonItStayed(worktree);
};
