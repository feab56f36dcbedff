import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { oneAtATime } from '../../src/core/waiting.ts';
import { TestFleet } from '../fleet/harness.ts';
import { hold } from '../rig/index.ts';
import { alternate, Bench, expense, printTable, ratio, ROUNDS, spread, timed, walls } from './measure.ts';
import { largeRepository, NPM_SETUP } from './repositories.ts';
import { usualWay } from './usual-way.ts';

const LAYERS = 6;
const SLOTS = 4;
/** The model takes five seconds before a mission's edit, and five before its last words. */
const PAUSE = [{ ...hold(), wait: () => sleep(5000) }];

/** 24 missions in 6 layers, each on two of the layer before, run and merged on the large repository. */
export function run(): Promise<void> {
  return Bench.with(async (bench) => {
    const repo = await largeRepository(bench.sandbox);
    const fleet = new TestFleet(bench.sandbox, repo);
    const script = usualWay(bench, repo);
    const configure = (missions) =>
      fleet.configure({
        ships: [{ id: 'claude', slots: SLOTS }],
        worktree: { ...NPM_SETUP, spares: SLOTS },
        merge: { mode: 'auto' },
        missions,
      });

    async function measure(work: (missions) => Promise<unknown>) {
      const missions = [];
      for (let index = 0; index < LAYERS * SLOTS; index++) {
        const before = missions.slice(0, index - (index % SLOTS)).slice(-SLOTS);
        const depends = [index, index + 1].flatMap((at) => before[at % SLOTS]?.id ?? []);
        missions.push(bench.mission({ depends }, PAUSE));
      }
      const cost = await bench.withCost(() => timed(() => work(missions)));
      const landed = await fleet.files('main');
      assert(missions.every(({ id }) => landed.includes(`${id}.txt`)));
      return cost;
    }

    // Each mission follows one of the layer before, so no more than four ever run.
    function byScript(missions) {
      const inTurn = oneAtATime();
      const merged = new Map();
      const carryOut = async (mission) => {
        await Promise.all(mission.depends.map((id) => merged.get(id)));
        await script.addWorktree(mission);
        await script.setUpAndRun(mission);
        await script.commit(mission);
        await inTurn(() => script.merge(mission));
      };
      for (const mission of missions) merged.set(mission.id, carryOut(mission));
      return Promise.all(merged.values());
    }

    function byFleet(missions) {
      configure(missions);
      return fleet.ok('run');
    }

    configure([]);
    await fleet.ok('quota');
    const { usual, cold, warm } = await alternate(
      {
        usual: () => measure(byScript),
        cold: () => fleet.ok('clean').then(() => measure(byFleet)),
        warm: () => measure(byFleet),
      },
      Math.min(ROUNDS, 3),
    );
    const row = (name, costs) => [
      name,
      spread(
        walls(costs).map((ms) => ms / 1000),
        's',
      ),
      ratio(walls(usual), walls(costs)),
      ...expense(costs),
    ];
    printTable(
      ['24 missions in 6 layers on 4 slots', 'Time', 'Faster', 'CPU time', 'Disk added'],
      row('Script', usual),
      row('`fleet run`, spares ready', warm),
      row('`fleet run`, none ready', cold),
    );
  });
}
