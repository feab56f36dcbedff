import { existsSync, linkSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { accountFolder } from '../adapter/account.ts';
import { findBuiltIn, type Catalog } from '../adapter/catalog.ts';
import { addLocalShip, checkConfig } from '../config/edit.ts';
import { readConfigTexts } from '../config/files.ts';
import type { Config } from '../config/types.ts';
import { UsageError } from '../errors.ts';
import { makePrivateFolder, safeName } from '../files.ts';
import type { FleetLocation } from '../location.ts';
import { platform } from '../process/platform.ts';

export interface NewAccount {
  adapter: string;
  name: string;
  onLimit: Config['policy']['on_limit'];
  /** Whether it gets the ambient login's instructions and skills. */
  share: boolean;
}

/** Gives a vendor's agent a login folder of its own, and the local config a ship that uses it. */
export async function addAccount(
  location: FleetLocation,
  catalog: Catalog,
  { adapter, name, onLimit, share }: NewAccount,
): Promise<{ shipId: string }> {
  const entry = findBuiltIn(catalog, adapter);
  const { configDirVariable: variable, signIn, shareable } = entry?.cli ?? {};
  if (!entry || !variable || !signIn)
    throw new UsageError(
      `${entry?.title ?? adapter} has no sign-in that Fleet can keep apart. Give a ship its own "env" instead.`,
    );
  const account = name.trim();
  // Two names must never lead to one folder, and so to one login.
  if (safeName(account) !== account)
    throw new UsageError(
      `"${name}" cannot name an account. Use letters and digits, with single hyphens between them.`,
    );

  const ship = { id: `${entry.name}-${account}`, adapter: entry.name, account };
  // The default ship is there only while no other is listed.
  if (checkConfig(readConfigTexts(location.folder)).ships.length === 0)
    await addLocalShip(location.folder, { id: catalog[0].name });
  await addLocalShip(location.folder, ship, { onLimit });

  const folder = makePrivateFolder(accountFolder(ship, location) as string);
  if (share && shareable) {
    const ambient = resolve(process.env[variable] || join(homedir(), shareable.folder));
    for (const path of shareable.paths) link(join(ambient, path), join(folder, path));
  }
  return { shipId: ship.id };
}

function link(original: string, path: string): void {
  if (!existsSync(original) || lstatSync(path, { throwIfNoEntry: false })) return;
  makePrivateFolder(dirname(path));
  // Windows lets anyone make a junction or a hard link, but not a symbolic link.
  if (!platform.isPosix && statSync(original).isFile()) linkSync(original, path);
  else symlinkSync(original, path, 'junction');
}
