import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { WORKER } from '../faults/campaign.ts';
import { join } from 'node:path';
import { expectExit, FLEET, TestFleet } from '../fleet/harness.ts';
import { Bench, printTable } from './measure.ts';
import { smallRepository } from './repositories.ts';

const MISSIONS = 500;

/** Runs 500 missions, 32 at a time, and watches the engine's memory and file handles. Linux only. */
export function run(): Promise<void> {
  return Bench.with(async (bench) => {
    const command = [
      process.execPath,
      '--expose-gc',
      '--require',
      join(import.meta.dirname, 'report-heap.cjs'),
      FLEET,
    ];
    const fleet = new TestFleet(bench.sandbox, await smallRepository(bench.sandbox), command);
    const missions = Array.from({ length: MISSIONS }, () => bench.mission());
    fleet.configure({
      ships: [{ id: 'ship', adapter: WORKER, slots: 32 }],
      worktree: { spares: 4 },
      missions,
    });
    bench.sandbox.write(bench.sandbox.home, { edits: '' });

    const began = performance.now();
    const running = fleet.start('run');
    const rows = [];
    let done = 0;
    for await (const line of running) {
      const heap = /^heap (\d+)/.exec(line)?.[1];
      if (heap) rows.at(-1).push(`${(heap / 2 ** 20).toFixed(1)} MB`);
      if (!/^m\d+: done/.test(line) || ++done % 50 !== 0 || done === MISSIONS) continue;
      const kb = /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${running.pid}/status`, 'utf8'))[1];
      rows.push([done, `${Math.round(kb / 1024)} MB`, readdirSync(`/proc/${running.pid}/fd`).length]);
      process.kill(running.pid, 'SIGUSR2');
    }
    await expectExit(0, running);
    const seconds = Math.round((performance.now() - began) / 1000);
    await bench.settle();

    for (const { id } of missions) {
      assert.equal(
        await fleet.git('diff', '--name-only', 'main', `fleet/${id}`),
        [1, 2, 3].map((part) => `${id}-${part}.txt`).join('\n'),
      );
    }
    assert.deepEqual(await bench.sandbox.processes(), []);
    printTable(
      ['Missions done', "The engine's memory", 'Its open files', 'Its heap after a collection'],
      ...rows,
    );
    console.log(
      `All ${MISSIONS} were done in ${seconds} s, each with its work on its branch, and no process was left.`,
    );
  });
}
