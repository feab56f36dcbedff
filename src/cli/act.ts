import { formatProblem } from '../core/config/files.ts';
import type { CommandArgs, Delivery } from '../core/engine/commands.ts';
import { UsageError } from '../core/errors.ts';
import { withFleet, type Cli } from './context.ts';
import { inert } from './output.ts';
import { describeFleet, fleetDocument } from './table.ts';

const DELIVERIES: Record<Delivery, string> = {
  'mid-run': 'The agent gets it in this turn.',
  'after-turn': 'The agent gets it when this turn ends.',
  'next-run': 'The agent gets it when it starts.',
};

export function status(cli: Cli): Promise<void> {
  return withFleet(cli, ({ snapshot }) => {
    cli.output.result(fleetDocument(snapshot), ...describeFleet(cli.output, snapshot));
    for (const problem of snapshot.problems) cli.output.warn(formatProblem(problem));
    if (snapshot.problems.some(({ severity }) => severity === 'error')) process.exitCode = 2;
  });
}

export function steer(cli: Cli, id: string, message: string): Promise<void> {
  return withFleet(cli, async (session) => {
    const result = await session.send('steer', { id, message });
    cli.output.result(result, DELIVERIES[result.delivery]);
  });
}

export function stop(cli: Cli, ids: string[], { all = false }): Promise<void> {
  if (ids.length === 0 && !all) throw new UsageError('Name the missions to stop, or pass --all.');
  return withFleet(cli, async (session) => {
    const result = await session.send('stop', all ? {} : { ids });
    cli.output.result(
      result,
      result.ids.length > 0 ? inert(`Stopped ${result.ids.join(', ')}.`) : 'Nothing was running.',
    );
  });
}

export function answer(cli: Cli, args: CommandArgs<'answer'>): Promise<void> {
  return withFleet(cli, async (session) => {
    await session.send('answer', args);
    const said = { allow: 'Approved.', deny: 'Denied.', answer: 'Answered.' }[args.answer.decision];
    cli.output.result(
      { id: args.id, ...args.answer },
      args.always ? 'Approved, and added to allow in .fleet/config.local.yml.' : said,
    );
  });
}

export function discard(cli: Cli, id: string): Promise<void> {
  return withFleet(cli, async (session) => {
    const { ref } = await session.send('discard', { id });
    cli.output.result(
      { id, ref },
      ref
        ? `Discarded. The work is kept as ${ref}. While the config lists the mission, "fleet run" runs it again.`
        : 'It had no work to keep.',
    );
  });
}

export function undoDiscard(cli: Cli, id: string): Promise<void> {
  return withFleet(cli, async (session) => {
    const { isQueued } = await session.send('undoDiscard', { id });
    const next = ' Your edits return, and are committed and verified, in an open window or with "fleet run".';
    cli.output.result({ id }, `It is back.${isQueued ? next : ''}`);
  });
}

export function handBack(cli: Cli, id: string, message: string): Promise<void> {
  return withFleet(cli, async (session) => {
    await session.send('handBack', { id, message });
    cli.output.result({ id }, 'Handed back. It carries on in an open window, or with "fleet run".');
  });
}
