import { firstLine, formatDuration, formatTokens } from '../core/format.ts';
import { compareRace, type RaceResult } from '../core/race/compare.ts';
import { alignColumns } from './columns.ts';
import { withFleet, type Cli } from './context.ts';
import { inert } from './output.ts';
import { followMissions, takeConfigAsItIs } from './run.ts';
import { remarks } from './table.ts';

export function race(
  cli: Cli,
  id: string,
  ships: string[],
  { unattended }: { unattended?: boolean },
): Promise<void> {
  const { output } = cli;
  return withFleet(
    cli,
    async (session) => {
      await takeConfigAsItIs(cli, session);
      const missions = await followMissions(output, session, session.send('race', { id, ships, unattended }));
      const entries = await compareRace(session.location, session.snapshot, id);
      output.result(
        { entries },
        ...alignColumns(entries.map(describeEntry)),
        ...missions.flatMap((mission) => remarks(output, mission)),
        'Choose one with "fleet keep <entry>".',
      );
      if (!entries.some(({ state }) => state === 'done')) process.exitCode = 1;
    },
    { schedules: true },
  );
}

export function keep(cli: Cli, entry: string): Promise<void> {
  return withFleet(cli, async (session) => {
    const { id } = await session.send('keep', { id: entry });
    cli.output.result({ id }, inert(`${entry} is now ${id}. The other entries are discarded.`));
  });
}

function describeEntry(entry: RaceResult): string[] {
  const { id, state, verified, files, added, removed, tokens, elapsedMs, summary, reason } = entry;
  return [
    id,
    state === 'done' ? (verified ? 'verified' : 'unverified') : state,
    `${files.length} ${files.length === 1 ? 'file' : 'files'}`,
    `+${added} -${removed}`,
    tokens > 0 ? `${formatTokens(tokens)} tokens` : '',
    formatDuration(elapsedMs),
    firstLine((state === 'done' ? summary : reason) ?? ''),
  ];
}
