import { join } from 'node:path';
import { FLEET, TestFleet } from '../fleet/harness.ts';
import { alternate, Bench, printTable, ratio, spread } from './measure.ts';
import { smallRepository } from './repositories.ts';

export const TALKER = join(import.meta.dirname, 'talker.mjs');

/** What `fleet status` and a runner cost, beside a bare Node process. */
export function run(): Promise<void> {
  return Bench.with(async (bench) => {
    const fleet = new TestFleet(bench.sandbox, await smallRepository(bench.sandbox));
    const missions = Array.from({ length: 100 }, () => bench.mission());
    fleet.configure({ ships: [{ id: 'talker', adapter: TALKER, slots: 4 }], missions });
    await fleet.ok('run');
    await bench.settle();
    const { node, status } = await alternate(
      {
        node: () => bench.timeNode(fleet.folder, '-e', '0'),
        status: () => bench.timeNode(fleet.folder, FLEET, 'status'),
      },
      15,
    );

    const window = `--import ${import.meta.resolve('tsx')} ${join(import.meta.dirname, 'idle-window.ts')}`;
    const { stdout: wakeUps } = await bench.shell(fleet.folder, `node ${window} 60000`);

    const memoryOf = async (ship) => {
      const loud = bench.mission();
      fleet.configure({ ships: [{ id: 'loud', ...ship }], missions: [loud] });
      await fleet.ok('run');
      return Number(await fleet.git('show', `fleet/${loud.id}:memory.txt`));
    };
    const builtIn = (await memoryOf({ command: join(import.meta.dirname, 'loud-claude.sh') })) / 2 ** 10;
    const options = { batches: 16_000, lines: 8, width: 8000 };
    const custom = (await memoryOf({ adapter: TALKER, options })) / 2 ** 20;
    const bare =
      Number((await bench.shell(fleet.folder, 'node -p "process.memoryUsage.rss()"')).stdout) / 2 ** 20;

    const memoryRow = (name, mb) => [
      name,
      `${Math.round(mb)} MB`,
      `${Math.round(bare)} MB`,
      ratio([mb], [bare]),
    ];
    printTable(
      ['Measure', 'Fleet', 'Bare Node', 'Ratio'],
      ['`fleet status` on 100 finished missions', spread(status), spread(node), ratio(status, node)],
      memoryRow("A runner's memory after 1 GB of Claude Code's output", builtIn),
      memoryRow('The same on a custom adapter, which loads a compiler', custom),
      ['Wake-ups in a minute with nothing queued or running', wakeUps, '', ''],
    );
  });
}
