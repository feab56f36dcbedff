import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { TestFleet } from '../fleet/harness.ts';
import { launchEditor } from '../rig/editor/index.ts';
import { eventually } from '../rig/index.ts';
import { TALKER } from './footprint.ts';
import { alternate, Bench, printTable, ratio, spread } from './measure.ts';
import { smallRepository } from './repositories.ts';

const SEED = 'seed-mission';

/** Runs in the window, and notes when a mission's row is first painted with its history. */
const STOPWATCH = `{
  const look = () => {
    const isFilled = document.querySelector('.customview-tree')?.textContent.includes('Merged into');
    if (isFilled) setTimeout(() => (window.filledAt = Date.now()));
    else requestAnimationFrame(look);
  };
  if (window === top) requestAnimationFrame(look);
}`;

/** From the editor's call to activate Fleet until the tree is painted, in a new extension host each time. */
export function run(): Promise<void> {
  return Bench.with(async (bench) => {
    const { sandbox } = bench;
    const [few, many] = [await fleetWithHistory(bench, 10), await fleetWithHistory(bench, 1000)];
    const editor = await launchEditor(sandbox, few);
    const { page } = editor;
    await page.addInitScript(STOPWATCH);

    const hosts = async () =>
      (await sandbox.processes()).filter(({ command }) => command.includes('extensionHost'));
    const activating = (folder: string) => async () => {
      await page.goto(new URL(`?folder=${encodeURIComponent(folder)}`, page.url()).href);
      await editor.showFleet();
      await eventually(async () => (await hosts()).length === 1, 'the last host to end');
      // Only a reload starts with Fleet's sidebar open.
      await editor.reload();
      const filled = await page.waitForFunction('window.filledAt');
      return Number(await filled.jsonValue()) - lastActivation(sandbox.root);
    };
    const times = await alternate({ few: activating(few), many: activating(many) });
    await editor.quit();
    printTable(
      ['Activation to a filled tree', 'Time', 'Against 10'],
      ['10 missions', spread(times.few), ''],
      ['1,000 missions', spread(times.many), ratio(times.many, times.few)],
    );
  });
}

/** Runs and merges one mission, and repeats its lines of the journal for all the others. */
async function fleetWithHistory({ sandbox }: Bench, count: number): Promise<string> {
  const fleet = new TestFleet(sandbox, await smallRepository(sandbox));
  const configure = (ids: string[]) =>
    fleet.configure({
      ships: [{ id: 'talker', adapter: TALKER }],
      missions: ids.map((id) => ({ id, brief: `Carry out ${id}. `.padEnd(200, 'Take care. ') })),
    });
  const ids = Array.from({ length: count }, (_, nth) => `task-${String(nth).padStart(7, '0')}`);
  configure([SEED]);
  await fleet.ok('run');
  await fleet.ok('merge', SEED);

  const journal = join(dirname((await fleet.mission(SEED)).transcript), '../journal.jsonl');
  const [header, ...lines] = readFileSync(journal, 'utf8').split(/^/m);
  writeFileSync(journal, header + ids.map((id) => lines.join('').replaceAll(SEED, id)).join(''));
  configure(ids);
  return fleet.folder;
}

/** The extension host logs the time at which it begins to load each extension. */
function lastActivation(root: string): number {
  const times = readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('exthost.log'))
    .flatMap((path) => readFileSync(join(root, path), 'utf8').split('\n'))
    .filter((line) => line.includes('_doActivateExtension agent-fleet.'))
    .map((line) => Date.parse(line.split(' [')[0]));
  return Math.max(...times);
}
