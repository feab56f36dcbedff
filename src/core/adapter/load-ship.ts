import { existsSync } from 'node:fs';
import type { Ship } from '../config/types.ts';
import { FleetError } from '../errors.ts';
import { makePrivateFolder } from '../files.ts';
import type { FleetLocation } from '../location.ts';
import { adoptShipEnvironment } from '../process/environment.ts';
import { accountOf } from './account.ts';
import type { Account, Adapter } from './contract.ts';

/** Finds a ship's adapter. `folder` holds `.fleet/`. It throws a FleetError that says why it cannot. */
export type AdapterLoader = (ship: Ship, folder: string) => Promise<Adapter>;

/** A ship made ready to work. */
export interface LoadedShip {
  adapter: Adapter;
  account: Account;
}

/** Only for a process that serves this one ship: it takes on the ship's environment and runs its code. */
export async function loadShip(
  ship: Ship,
  location: FleetLocation,
  load: AdapterLoader,
): Promise<LoadedShip> {
  const account = accountOf(ship, location);
  const { configDir, dataDir } = account;
  if (ship.config_dir && configDir && !existsSync(configDir)) {
    throw new FleetError(`The config_dir of ship ${ship.id}, ${configDir}, does not exist.`);
  }
  for (const folder of [configDir, dataDir]) if (folder) makePrivateFolder(folder);
  adoptShipEnvironment(account.env ?? {});
  return { account, adapter: await load(ship, location.folder) };
}
