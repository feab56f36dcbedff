import { TestFleet } from '../fleet/harness.ts';
import { launchEditor } from '../rig/editor/index.ts';
import { eventually } from '../rig/index.ts';
import { alternate, Bench, expense, printTable, ratio, spread, timed, walls } from './measure.ts';
import { largeRepository, NPM_SETUP } from './repositories.ts';
import { usualWay } from './usual-way.ts';

/** From Run to Claude Code's first model request on the large repository, beside a plain script. */
export function run(): Promise<void> {
  return Bench.with(async (bench) => {
    const repo = await largeRepository(bench.sandbox);
    const fleet = new TestFleet(bench.sandbox, repo);
    const configure = (spares, ...missions) =>
      fleet.configure({ worktree: { ...NPM_SETUP, spares }, missions });
    const { addWorktree, setUpAndRun, commit } = usualWay(bench, repo);
    const measure = async (start, prepare = async (_mission) => void _mission) => {
      const mission = bench.mission();
      await prepare(mission);
      return bench.withCost(() => bench.untilRequest(mission, () => start(mission)));
    };
    const withFleet = (spares) => () =>
      measure(
        ({ id }) => fleet.ok('run', id),
        async (mission) => configure(spares, mission),
      );

    // Fleet has asked the agent about its login once, as it has for anyone who ran a mission before.
    configure(0);
    await fleet.ok('quota');
    const cold = await alternate({
      usual: () => measure((mission) => addWorktree(mission).then(() => setUpAndRun(mission))),
      checkedOut: () => measure(setUpAndRun, async (mission) => void (await addWorktree(mission))),
      noSpare: () => withFleet(1)().finally(() => fleet.ok('clean')),
      sparesOff: withFleet(0),
    });

    configure(1);
    const spareMs = await timed(() => fleet.ok('run').then(() => bench.settle()));
    const { stdout: spareMb } = await bench.shell(bench.sandbox.fleetHome, 'du -sm worktrees/1 | cut -f1');
    const { command } = await alternate({ command: withFleet(1) });

    const handOff = await alternate(
      {
        usual: async () => {
          const [first, second] = [bench.mission(), bench.mission()];
          await addWorktree(first).then(() => setUpAndRun(first));
          await commit(first);
          await addWorktree(second, first.id);
          await setUpAndRun(second);
          return bench.requests(second)[0].time - bench.requests(first).at(-1).time;
        },
        fleet: async () => {
          configure(2);
          await fleet.ok('run').then(() => bench.settle());
          const first = bench.mission();
          const second = bench.mission({ depends: first.id });
          configure(2, first, second);
          await fleet.ok('run').then(() => bench.settle());
          return bench.requests(second)[0].time - bench.requests(first).at(-1).time;
        },
      },
      3,
    );

    const editor = await launchEditor(bench.sandbox, repo, { settings: { 'git.enabled': false } });
    const { sidebar } = await alternate({
      sidebar: async () => {
        const mission = bench.mission();
        configure(1, mission);
        const button = editor.row(mission.id).getByRole('button', { name: 'Run', exact: true });
        await bench.settle();
        await eventually(() =>
          editor
            .row(mission.id)
            .hover()
            .then(() => button.isVisible()),
        );
        return bench.withCost(async () => {
          // The page has the time of the click. Playwright first spends some frames on checks of its own.
          await editor.page.evaluate(
            `addEventListener('mousedown', () => (window.clickedAt = Date.now()), true)`,
          );
          await button.click();
          const { time } = await eventually(() => bench.requests(mission)[0]);
          await editor.waitForState(mission.id, 'done');
          return time - (await editor.page.evaluate<number>('window.clickedAt'));
        });
      },
    });
    await editor.quit();

    // Each discard frees the path that the next spare gets.
    const atUsedPath = async () => {
      await fleet.ok('discard', (await fleet.status()).missions[0].id).then(() => bench.settle());
      return withFleet(1)();
    };
    await atUsedPath();
    const { usedPath } = await alternate({ usedPath: atUsedPath });

    const row = (name, costs) => [
      name,
      spread(walls(costs)),
      ratio(walls(cold.usual), walls(costs)),
      ratio(walls(cold.checkedOut), walls(costs)),
      ...expense(costs),
    ];
    printTable(
      [
        'Run to first model request',
        'Time',
        'Faster than the script',
        'Faster than with the checkout made',
        'CPU time',
        'Disk added',
      ],
      row('Script: worktree, setup, CLI', cold.usual),
      row('Script, with the checkout made beforehand', cold.checkedOut),
      row('Fleet in the editor, spare ready', sidebar),
      row('`fleet run`, spare ready', command),
      row('The same, at a path that a mission had before', usedPath),
      row('`fleet run`, no spare', cold.noSpare),
      row('The same, with `spares: 0`', cold.sparesOff),
    );
    printTable(
      ["A prerequisite's last reply to its dependant's first request", 'Time', 'Faster'],
      ['Script', spread(handOff.usual), ''],
      ['`fleet run`, spare ready', spread(handOff.fleet), ratio(handOff.usual, handOff.fleet)],
    );
    console.log(
      `One spare took ${(spareMs / 1000).toFixed(1)} s in the background, and ${spareMb} MB of disk.`,
    );
  });
}
