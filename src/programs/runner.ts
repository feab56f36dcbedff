import { text } from 'node:stream/consumers';
import { builtInStartupFiles } from '../adapters/startup-files.ts';
import { Lander } from '../core/landing/lander.ts';
import { loadAdapter } from './load-adapter.ts';
import { dropNodeSwitch } from '../core/process/environment.ts';
import { prepareSpare, retireWorktree } from '../core/runner/chores.ts';
import { Job } from '../core/runner/job.ts';
import type { JobOrders } from '../core/runner/protocol.ts';
import { carryOutRun } from '../core/runner/run.ts';

dropNodeSwitch();
const orders = JSON.parse(await text(process.stdin)) as JobOrders;
const { location } = orders;
const job = new Job(orders);

if (orders.kind === 'run') await carryOutRun(job, location, orders, loadAdapter);
else if (orders.kind === 'landing')
  await job.carryOut(() => new Lander(job, orders, builtInStartupFiles).landAll());
else if (orders.kind === 'spare') await job.carryOut(() => prepareSpare(location, orders));
else await job.carryOut(() => retireWorktree(location, orders));

// An adapter may have left timers or connections open.
process.exit();
