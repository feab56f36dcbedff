import { whenAborted } from './core/adapter/deferred.ts';
import { formatProblem } from './core/config/files.ts';
import { hasSucceeded, isUnderWay, type FleetSnapshot, type MissionView, type ShipView } from './core/engine/snapshot.ts';
import { UsageError } from './core/errors.ts';
import { locateFleet } from './core/location.ts';
import { openFleet } from './fleet.ts';

export interface RunFleetOptions {
  /** Where the search for `.fleet/config.yml` starts. Default: the current folder. */
  cwd?: string;
  /** The missions to run, along with their prerequisites. Default: all that are not done or merged. */
  ids?: string[];
  /** Refuses every approval. Otherwise a mission waits for an answer from the editor or `fleet approve`. */
  unattended?: boolean;
  /** Aborting it stops the missions. Their work is kept. */
  signal?: AbortSignal;
  onSnapshot?: (snapshot: FleetSnapshot) => void;
}

export interface FleetResult {
  /** Whether each of `missions` is done or merged. */
  ok: boolean;
  /** Those that were run. */
  missions: MissionView[];
  ships: ShipView[];
}

/** `programs` is the folder of the built programs. */
export async function runFleetWith(programs: string, options: RunFleetOptions): Promise<FleetResult> {
  const { cwd = process.cwd(), unattended, signal, onSnapshot } = options;
  signal?.throwIfAborted();
  const session = await openFleet(await locateFleet(cwd), { programs, schedules: true });
  try {
    const { problems, unacceptedChanges } = session.snapshot;
    const errors = problems.filter(({ severity }) => severity === 'error');
    if (errors.length > 0) throw new UsageError(errors.map(formatProblem).join('\n'));
    if (unacceptedChanges.length > 0) await session.send('acceptConfig', {});
    if (onSnapshot) session.onSnapshot(onSnapshot);

    const { ids } = await session.send('run', { ids: options.ids, unattended });
    const own = (): MissionView[] => session.snapshot.missions.filter(({ id }) => ids.includes(id));
    const settled = session.until(() => !own().some(isUnderWay));
    const isAborted =
      signal && (await Promise.race([settled.then(() => false), whenAborted(signal).then(() => true)]));
    if (isAborted) await session.send('stop', { ids });
    const { ships } = await settled;

    const missions = own();
    return { ok: missions.every(hasSucceeded), missions, ships };
  } finally {
    await session.close();
  }
}
