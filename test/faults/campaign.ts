import { execa } from 'execa';
import { createSandbox } from '../rig/index.ts';
import { Dice, DECK, type Fault } from './deck.ts';
import { isKill, Trial } from './trial.ts';

export { WORKER } from './trial.ts';

const FAULTS_PER_FLEET = 12;
const MOST_IDLE_FLEETS = 10;

/** The deck, less the full disk where this user may not mount a small one. */
export async function playableDeck(): Promise<Fault[]> {
  const { failed } = await execa({ reject: false })`unshare --mount mount -t tmpfs fleet-test /var/tmp`;
  return DECK.filter(({ kind }) => !failed || kind !== 'full disk');
}

/** Runs fleets to their end until `count` seeded faults have struck, checks each fleet, and gives the faults. */
export async function campaign(seed: number, count: number): Promise<Fault[]> {
  const left = new Set(new Dice(seed).deal(await playableDeck(), count));
  const struck: Fault[] = [];
  for (let round = seed, idle = 0; left.size > 0; round++) {
    const kills = [...left].filter(isKill);
    const hand = (round % 3 === 0 && kills.length > 0 ? kills : [...left]).slice(0, FAULTS_PER_FLEET);
    const faults = await runFleet(round, hand);
    for (const fault of faults) left.delete(fault);
    struck.push(...faults);
    idle = faults.length > 0 ? 0 : idle + 1;
    if (idle === MOST_IDLE_FLEETS) throw new Error(`No fleet gives an opening for ${listFaults(hand)}.`);
  }
  return struck;
}

async function runFleet(seed: number, hand: Fault[]): Promise<Fault[]> {
  const sandbox = await createSandbox({ url: 'http://127.0.0.1:1' }, { installed: [] });
  const trial = new Trial(sandbox, seed, hand);
  try {
    await trial.run();
    return trial.struck;
  } catch (error) {
    const story = [error.message, trial.output.slice(-3000), await trial.describe()].join('\n');
    throw new Error(`Seed ${seed}, after ${listFaults(trial.struck)}:\n${story}`, { cause: error });
  } finally {
    await trial.dispose();
  }
}

const listFaults = (faults: Fault[]) => faults.map(({ kind, phase }) => `${kind} (${phase})`).join(', ');
