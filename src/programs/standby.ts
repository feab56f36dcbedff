import { dirname } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { standBy } from '../core/engine/standby.ts';
import type { FleetLocation } from '../core/location.ts';
import { openFleet } from '../fleet.ts';

const location = (await json(process.stdin)) as FleetLocation;
const programs = dirname(fileURLToPath(import.meta.url));
await standBy(
  await openFleet({ ...location, openedWorktree: undefined }, { programs, schedules: true }),
  programs,
);
process.exit();
