import { json } from 'node:stream/consumers';
import { setFlagsFromString } from 'node:v8';
import { dropNodeSwitch } from '../core/process/environment.ts';
import { prepareSpare, retireWorktree } from '../core/runner/chores.ts';
import { Job } from '../core/runner/job.ts';
import type { JobOrders } from '../core/runner/protocol.ts';
import { carryOutRun } from '../core/runner/run.ts';
import { loadAdapter } from './load-adapter.ts';

/** Runners are many and live long. Set before the code is loaded, these flags would void Node's code cache. */
function favourMemory(): void {
  setFlagsFromString('--optimize-for-size --semi-space-growth-factor=1');
}

async function carryOut(orders: JobOrders): Promise<void> {
  const { location } = orders;
  const job = new Job(orders);
  switch (orders.kind) {
    case 'run':
      return carryOutRun(job, location, orders, (ship, folder) =>
        loadAdapter(ship, folder).finally(favourMemory),
      );
    case 'spare':
      return job.carryOut(() => prepareSpare(job, orders.worktree, orders));
    case 'removal':
      return job.carryOut(() => retireWorktree(job, orders));
    case 'pull-requests': {
      const { makeRound } = await import('../core/pull-requests/round.ts');
      const { builtInStartupFiles } = await import('../adapters/startup-files.ts');
      return job.carryOut(() => makeRound(job, orders, builtInStartupFiles));
    }
    case 'landing': {
      const { Lander } = await import('../core/landing/lander.ts');
      const { builtInStartupFiles } = await import('../adapters/startup-files.ts');
      return job.carryOut(() => new Lander(job, orders, builtInStartupFiles).landAll());
    }
  }
}

dropNodeSwitch();
json(process.stdin)
  .then((orders) => carryOut(orders as JobOrders))
  .catch(console.error)
  // An adapter may have left timers or connections open.
  .finally(() => process.exit());
