import { json } from 'node:stream/consumers';
import { standBy } from '../core/engine/standby.ts';
import type { FleetLocation } from '../core/location.ts';
import { openFleet } from '../fleet.ts';

const programs = import.meta.dirname;

void json(process.stdin).then(async (orders) => {
  const location = { ...(orders as FleetLocation), openedWorktree: undefined };
  await standBy(await openFleet(location, { programs, schedules: true }), programs);
  process.exit();
});
