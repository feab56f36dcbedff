import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { catalog } from '../adapters/catalog.ts';
import { loadBuiltIn } from '../adapters/load.ts';
import type { Adapter } from '../core/adapter/contract.ts';
import type { AdapterLoader } from '../core/adapter/load-ship.ts';
import { failureOf } from '../core/adapter/failure.ts';
import { suggest } from '../core/config/report.ts';
import type { Ship } from '../core/config/types.ts';
import { FleetError } from '../core/errors.ts';

/** A built-in comes first, and then a package or path from the folder that holds `.fleet/`. */
export const loadAdapter: AdapterLoader = (ship, folder) =>
  loadBuiltIn(ship.adapter, ship.options) ?? loadModule(ship, folder);

async function loadModule({ adapter: name, options }: Ship, folder: string): Promise<Adapter> {
  const [{ loadCustom }, api] = await Promise.all([
    import('../adapters/custom/index.ts'),
    import('../index.ts'),
  ]);
  const adapter = await loadCustom({ name, folder, options, api }).catch((error: unknown) => {
    throw new FleetError(`The adapter "${name}" cannot be loaded. ${failureOf(error).message}`);
  });
  if (adapter) return adapter;
  throw new FleetError(noSuchAdapter(name, folder));
}

export function isPath(name: string): boolean {
  return name.startsWith('.') || isAbsolute(name);
}

export function noSuchAdapter(name: string, folder: string): string {
  if (isPath(name)) return `There is no file "${name}" in ${folder}.`;
  if (existsSync(join(folder, name)))
    return `There is no adapter "${name}". For the file, write "./${name}".`;
  const builtIns = catalog.map((entry) => entry.name);
  const spellings = [...builtIns, ...catalog.flatMap(({ aliases }) => aliases)];
  return `There is no adapter "${name}". ${suggest(name, spellings, builtIns)} If it is a package, install it in ${folder}.`;
}
