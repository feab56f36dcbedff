import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative, resolve } from 'node:path';
import { catalog } from '../adapters/catalog.ts';
import { readConfigTexts } from '../core/config/files.ts';
import { initConfig } from '../core/config/init.ts';
import { parseConfig } from '../core/config/parse.ts';
import { findFleetFolder, findRepository } from '../core/location.ts';
import { isPath, noSuchAdapter } from '../programs/load-adapter.ts';
import { requireValid, type Cli } from './context.ts';

export async function init({ output }: Cli): Promise<void> {
  await findRepository(process.cwd());
  const { path, agents } = await initConfig(process.cwd(), catalog);
  output.result(
    { path, agents },
    `Wrote ${relative(process.cwd(), path)}.`,
    agents.length > 0 ? `Found ${agents.join(', ')}.` : 'Found no agent. The file says how to install one.',
    'Add missions to it and run "fleet run", or start one now: fleet new "what to do"',
  );
}

export async function check(cli: Cli): Promise<void> {
  const folder = await findFleetFolder(process.cwd());
  const { config, problems } = parseConfig(readConfigTexts(folder), catalog);
  requireValid(cli, problems);
  for (const { id, adapter, custom_adapter: isCustom } of config?.ships ?? []) {
    if (isCustom && !isInReach(adapter, folder))
      cli.output.warn(`Ship ${id}: ${noSuchAdapter(adapter, folder)}`);
  }
  const count = (items: unknown[] = [], noun: string): string =>
    `${items.length} ${noun}${items.length === 1 ? '' : 's'}`;
  cli.output.result(
    // That is no key of the file.
    { ...config, ships: config?.ships.map((ship) => ({ ...ship, custom_adapter: undefined })) },
    `The config is valid: ${count(config?.ships, 'ship')}, ${count(config?.missions, 'mission')}.`,
  );
}

/** Looks without loading, since checking a config runs nothing from it. */
function isInReach(adapter: string, folder: string): boolean {
  const places = isPath(adapter)
    ? [folder]
    : (createRequire(join(folder, 'index.js')).resolve.paths(adapter) ?? []);
  return places.some((place) =>
    ['', '.js', '.ts'].some((ending) => existsSync(resolve(place, adapter + ending))),
  );
}
