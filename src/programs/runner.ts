import { json } from 'node:stream/consumers';
import { dropNodeSwitch } from '../core/process/environment.ts';
import { prepareSpare, retireWorktree } from '../core/runner/chores.ts';
import { Job } from '../core/runner/job.ts';
import type { JobOrders } from '../core/runner/protocol.ts';
import { carryOutRun } from '../core/runner/run.ts';
import { loadAdapter } from './load-adapter.ts';

async function carryOut(orders: JobOrders): Promise<void> {
  const { location } = orders;
  const job = new Job(orders);
  switch (orders.kind) {
    case 'run':
      return carryOutRun(job, location, orders, loadAdapter);
    case 'spare':
      return job.carryOut(() => prepareSpare(location, orders.worktree, orders));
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
