import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Ship } from '../config/types.ts';
import { FleetError } from '../errors.ts';
import { safeName, shortHash } from '../files.ts';
import type { FleetLocation } from '../location.ts';
import type { Account } from './contract.ts';

const REFERENCE = /\$\{(\w+)\}/g;

const CHOOSES_LOGIN = /KEY|TOKEN|URL|HOME|_DIR|PROVIDER|_USE_/i;

type Place = Pick<FleetLocation, 'folder' | 'home'>;

/** The ship's login, with `${NAME}` filled in. It may hold secrets, so it is never stored. */
export function accountOf(ship: Ship, place: Place): Account {
  const { command } = ship;
  return {
    vendor: ship.adapter,
    label: ship.account,
    dataDir: join(place.home, 'data', accountKey(ship, place)),
    configDir: accountFolder(ship, place),
    command: command && (/[\\/]/.test(command) ? resolvePath(command, place) : command),
    env: Object.fromEntries(Object.entries(ship.env).map(([name, value]) => [name, expand(value, ship)])),
  };
}

/** The same for ships that share a login, and so its conversations and its quota. */
export function accountKey(ship: Ship, place: Place): string {
  const folder = accountFolder(ship, place);
  const adapter = ship.adapter.startsWith('.') ? resolve(place.folder, ship.adapter) : ship.adapter;
  const credentials = Object.entries(ship.env).filter(([name]) => CHOOSES_LOGIN.test(name));
  // With no named login, an option such as a URL says who is called. A switch does not.
  const target = folder ?? Object.entries(ship.options).filter(([, value]) => typeof value !== 'boolean');
  return shortHash(JSON.stringify([adapter, target, credentials]));
}

/** Absent for the ambient login. */
export function accountFolder(
  { adapter, account, config_dir: folder }: Pick<Ship, 'adapter' | 'account' | 'config_dir'>,
  place: Place,
): string | undefined {
  if (folder) return resolvePath(folder, place);
  return account && join(place.home, 'accounts', safeName(adapter), safeName(account));
}

/** The values that the ship's `env` takes from the user's environment. */
export function referencedValues(ship: Ship): string[] {
  return Object.values(ship.env).flatMap((value) =>
    [...value.matchAll(REFERENCE)].map(([whole]) => expand(whole, ship)),
  );
}

function expand(text: string, ship: Ship): string {
  return text.replace(REFERENCE, (_whole, name: string) => {
    const value = process.env[name];
    if (value === undefined)
      throw new FleetError(`The env of ship ${ship.id} reads \${${name}}, which is not set.`);
    return value;
  });
}

function resolvePath(path: string, { folder }: Place): string {
  return resolve(
    folder,
    path.replace(/^~(?=$|[\\/])/, () => homedir()),
  );
}
