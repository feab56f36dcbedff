import { campaign } from '../faults/campaign.ts';
import { printTable } from './measure.ts';

/** The long form of the crash test. It throws at the first fleet that does not come through whole. */
export async function run(): Promise<void> {
  const struck = await campaign(
    Number(process.env.FLEET_FAULT_SEED ?? 1000),
    Number(process.env.FLEET_FAULTS ?? 500),
  );
  printTable(['Fault', 'Struck'], ...Object.entries(struck).sort());
}
