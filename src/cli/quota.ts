import type { AccountView, WindowView } from '../core/engine/snapshot.ts';
import { formatClock, formatDuration, listSome } from '../core/format.ts';
import { requireValid, withFleet, type Cli } from './context.ts';
import type { Output } from './output.ts';

const BAR_WIDTH = 20;

export function quota(cli: Cli): Promise<void> {
  return withFleet(cli, async (session) => {
    requireValid(cli, session.snapshot.problems);
    await session.send('probeShips', {});
    const { accounts } = session.snapshot;
    const spending = await session.send('spending', {});
    cli.output.result(
      { accounts, spending },
      ...accounts.flatMap((account) => describeAccount(cli.output, account)),
    );
  });
}

export function dryRun(cli: Cli, ids: string[]): Promise<void> {
  const { output } = cli;
  return withFleet(cli, async (session) => {
    requireValid(cli, session.snapshot.problems);
    const missions = await session.send('explain', { ids: ids.length > 0 ? ids : undefined });
    const lines = missions.flatMap(({ id, reason, ships }) => [
      `${output.paint('bold', id)}  ${output.paint(undefined, reason)}`,
      ...ships.map((ship) => output.paint('dim', `  ${ship.id} ${ship.verdict}`)),
    ]);
    output.result({ missions }, ...(missions.length > 0 ? lines : ['Nothing to run.']));
  });
}

function describeAccount(output: Output, account: AccountView): string[] {
  const { adapter, label, ships, auth, billing, problem, models = [], windows, readAt, out } = account;
  const title = `${adapter}${label ? ` (${label})` : ''}`;
  const facts = [billing, auth?.plan, auth?.loggedIn && auth.detail, `for ${ships.join(', ')}`].filter(
    Boolean,
  );
  const labelWidth = Math.max(...windows.map((window) => window.label.length));
  const details = [
    problem && output.paint('red', problem),
    out && output.paint('yellow', out.reason),
    ...windows.map((window) =>
      output.paint(undefined, `${window.label.padEnd(labelWidth)}  ${describeWindow(window)}`),
    ),
    output.paint('dim', readAt ? `Read ${formatDuration(Date.now() - readAt)} ago` : 'Quota unknown'),
    models.length > 0 &&
      output.paint(
        'dim',
        `Models: ${listSome(
          models.map(({ id }) => id),
          8,
        )}`,
      ),
  ];
  return [
    `${output.paint('bold', title)}  ${output.paint(undefined, facts.join(' · '))}`,
    ...details.flatMap((line) => (line ? `  ${line}` : [])),
  ];
}

function describeWindow({ usedPercent, resetAt, outAt }: WindowView): string {
  if (usedPercent === undefined) return 'has reset since it was read';
  const bar = '█'.repeat(Math.round((usedPercent / 100) * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
  return [
    `${bar} ${Math.round(usedPercent)}% used`,
    resetAt && `resets in ${formatDuration(resetAt - Date.now())}`,
    outAt && `at this pace, out at ${formatClock(outAt)}`,
  ]
    .filter(Boolean)
    .join(' · ');
}
