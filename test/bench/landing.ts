import { SHIPS, TestFleet } from '../fleet/harness.ts';
import { Bench, printTable, timed } from './measure.ts';
import { smallRepository } from './repositories.ts';

const MISSIONS = 20;
const VERIFY_SECONDS = 5;

/** Lands twenty ready missions, beside a script that merges and verifies them one by one. */
export function run(): Promise<void> {
  return Bench.with(async (bench) => {
    const rows = [];
    for (const isOneBroken of [false, true]) {
      const fleet = new TestFleet(bench.sandbox, await smallRepository(bench.sandbox));
      const missions = Array.from({ length: MISSIONS }, () => bench.mission());
      const clash = isOneBroken ? `test ! -f ${missions[3].id}.txt -o ! -f ${missions[12].id}.txt` : 'true';
      const verify = `sleep ${VERIFY_SECONDS}; ${clash}`;
      const config = { ships: [{ ...SHIPS[0], slots: 4 }], missions };
      fleet.configure(config);
      await fleet.ok('run');
      await bench.settle();

      await fleet.git('switch', '--quiet', '--create', 'by-script');
      const steps = missions.map(
        ({ id }) => `git merge -q --no-edit fleet/${id}; (${verify}) || git reset -q --hard ORIG_HEAD`,
      );
      const script = await timed(() => bench.shell(fleet.folder, steps.join('\n')));
      await fleet.git('switch', '--quiet', 'main');

      fleet.configure({ ...config, verify });
      const queue = await timed(() => fleet.fails(isOneBroken ? 1 : 0, 'merge'));
      await fleet.git('diff', '--quiet', 'main', 'by-script');
      const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
      rows.push([
        isOneBroken ? 'One pair breaks together' : 'All pass',
        seconds(script),
        seconds(queue),
        `${(script / queue).toFixed(1)}×`,
      ]);
    }
    printTable(
      [`${MISSIONS} missions, ${VERIFY_SECONDS} s verify`, 'One by one', '`fleet merge`', 'Faster'],
      ...rows,
    );
  });
}
