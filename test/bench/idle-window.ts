// Hosts the engine as a window does, and prints how often Node wakes for it in the given time.
import { createHook } from 'node:async_hooks';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { locateFleet } from '../../src/core/location.ts';
import { openFleet } from '../../src/fleet.ts';

const SETTLE_MS = 5000;

const programs = join(import.meta.dirname, '../../dist');
const session = await openFleet(await locateFleet(process.cwd()), { programs, schedules: true });
await session.send('probeShips', {});
await sleep(SETTLE_MS);

// Every callback passes this hook: a timer's, a file watcher's, a socket's. The one that ends the count is the last.
let callbacks = 0;
setTimeout(() => {
  console.log(callbacks - 1);
  process.exit();
}, Number(process.argv[2]));
setImmediate(() => createHook({ before: () => void callbacks++ }).enable());
