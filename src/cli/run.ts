import { text } from 'node:stream/consumers';
import { quote } from 'shell-quote';
import { catalog } from '../adapters/catalog.ts';
import type { FleetSession } from '../core/engine/session.ts';
import { hasSucceeded, isUnderWay, type MissionView } from '../core/engine/snapshot.ts';
import { startingPoint } from '../core/git/starting-point.ts';
import { requireValid, withFleet, type Cli } from './context.ts';
import { inert, type Output } from './output.ts';
import { showProgress } from './progress.ts';
import { fleetDocument, missionTable, remarks } from './table.ts';

interface RunFlags {
  unattended?: boolean;
  anyway?: boolean;
}

export function run(cli: Cli, ids: string[], flags: RunFlags): Promise<void> {
  return runAndWait(
    cli,
    (session) => session.send('run', { ids: ids.length > 0 ? ids : undefined, ...flags }),
    { isAboutToRun: true },
  );
}

export function resume(cli: Cli, id: string, message: string, { unattended }: RunFlags): Promise<void> {
  return runAndWait(cli, async (session) => {
    await session.send('resume', { id, message, unattended });
    return { ids: [id] };
  });
}

export function merge(cli: Cli, ids: string[], { squash }: { squash?: boolean }): Promise<void> {
  return runAndWait(
    cli,
    (session) => session.send('merge', { ids: ids.length > 0 ? ids : undefined, squash }),
    { goal: 'merge' },
  );
}

export function update(cli: Cli, id: string, { byHand }: { byHand?: boolean }): Promise<void> {
  return runAndWait(cli, async (session) => {
    await session.send('update', { id, byHand });
    return { ids: [id] };
  });
}

export function move(cli: Cli, id: string, ship: string): Promise<void> {
  return runAndWait(cli, async (session) => {
    await session.send('move', { id, ship });
    return { ids: [id] };
  });
}

export async function newMission(
  cli: Cli,
  words: string,
  { unattended, ...draft }: RunFlags & { id?: string; agent?: string; model?: string },
): Promise<void> {
  const brief = words === '-' ? await text(process.stdin) : words;
  return runAndWait(
    cli,
    async (session) => {
      const { location, snapshot } = session;
      if (draft.agent)
        draft.agent = (await import('../core/config/resolve.ts')).resolveAgent(
          draft.agent,
          snapshot.ships,
          catalog,
        );
      const { addLocalMission } = await import('../core/config/edit.ts');
      const id = await addLocalMission(
        location.folder,
        { ...draft, brief },
        snapshot.missions.map((it) => it.id),
      );
      const queued = await session.send('run', { ids: [id], unattended });
      const { branch = 'HEAD', uncommitted } = await startingPoint(location);
      cli.output.line(
        inert(
          `Added ${id}, from ${branch}.${uncommitted ? ' Your uncommitted changes are not included.' : ''}`,
        ),
      );
      return queued;
    },
    { isAboutToRun: true },
  );
}

/** Queues missions, shows their progress, and returns when none can go further. Ctrl-C stops them. */
export function runAndWait(
  cli: Cli,
  queue: (session: FleetSession) => Promise<{ ids: string[] }>,
  { goal = 'run', isAboutToRun }: { goal?: 'run' | 'merge'; isAboutToRun?: boolean } = {},
): Promise<void> {
  const { output } = cli;
  return withFleet(
    cli,
    async (session) => {
      await takeConfigAsItIs(cli, session);
      const missions = await followMissions(output, session, queue(session));
      const report = [...missionTable(output, missions), ...missions.flatMap((it) => remarks(output, it))];
      for (const line of missions.length > 0 ? report : [`Nothing to ${goal}.`]) output.line(line);
      output.result(fleetDocument(session.snapshot));
      const isThere = (mission: MissionView): boolean =>
        goal === 'run' ? hasSucceeded(mission) : mission.state === 'merged';
      const failed = missions.find(({ state }) => state === 'failed');
      if (failed) output.line(output.paint('dim', `For the whole story: fleet logs ${quote([failed.id])}`));
      if (!missions.every(isThere)) process.exitCode = 1;
    },
    { isAboutToRun },
  );
}

/** Shows the queued missions until none can go further, and gives them as they then stand. */
export async function followMissions(
  output: Output,
  session: FleetSession,
  queued: Promise<{ ids: string[] }>,
): Promise<MissionView[]> {
  const interrupt = (): void => void queued.then(({ ids }) => session.send('stop', { ids })).catch(() => {});
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);

  const ids = new Set((await queued).ids);
  // Only now, so that a command that is refused starts nothing.
  await session.startScheduling();
  const own = (): MissionView[] => session.snapshot.missions.filter(({ id }) => ids.has(id));
  const stopShowing = await showProgress(output, session, own);
  await session.until(() => !own().some(isUnderWay));
  stopShowing();
  return own();
}

/** Whoever types a command means the files as they are, as with `make`. What they widen is still shown. */
export async function takeConfigAsItIs(cli: Cli, session: FleetSession): Promise<void> {
  const { problems, unacceptedChanges } = session.snapshot;
  requireValid(cli, problems);
  for (const change of unacceptedChanges) cli.output.warn(`Changed in the shared config: ${change}`);
  if (unacceptedChanges.length > 0) await session.send('acceptConfig', {});
}
