import { campaign } from '../faults/campaign.ts';
import { KINDS, PHASES } from '../faults/deck.ts';
import { printTable } from './measure.ts';

/** The long form of the crash test. It throws at the first fleet that does not come through whole. */
export async function run(): Promise<void> {
  const struck = await campaign(
    Number(process.env.FLEET_FAULT_SEED ?? 1000),
    Number(process.env.FLEET_FAULTS ?? 500),
  );
  const row = (name, faults) => [
    name,
    ...PHASES.map((phase) => faults.filter((it) => it.phase === phase).length),
    faults.length,
  ];
  const rows = KINDS.map((kind) =>
    row(
      kind,
      struck.filter((it) => it.kind === kind),
    ),
  );
  printTable(['Fault', ...PHASES, 'all'], ...rows, row('all', struck));
}
