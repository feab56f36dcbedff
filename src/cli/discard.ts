import { describeDiscard, previewDiscard } from '../core/clean/discard.ts';
import { FleetError, UsageError } from '../core/errors.ts';
import { discard } from './act.ts';
import { canAsk, confirm } from './confirm.ts';
import { withFleet, type Cli } from './context.ts';
import { inert } from './output.ts';

/** At a terminal, it lists what goes and asks first. It holds no engine while it waits for the answer. */
export async function discardWithCare(cli: Cli, id: string, { dryRun = false, yes = false }): Promise<void> {
  const { output } = cli;
  if (!dryRun && (yes || output.json || !canAsk(output))) return discard(cli, id);

  const preview = await withFleet(cli, ({ snapshot, location }) => {
    const mission = snapshot.missions.find((it) => it.id === id);
    if (!mission) throw new UsageError(`There is no mission "${id}".`);
    return previewDiscard(location, mission);
  });
  const listing = inert(describeDiscard(preview));
  if (dryRun) return output.result({ id, ...preview }, listing);
  output.line(listing);
  if (await confirm(output, inert(`Discard ${id}? [y/N] `))) return discard(cli, id);
  throw new FleetError('Nothing was discarded.');
}
