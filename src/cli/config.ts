import { relative } from 'node:path';
import { catalog } from '../adapters/catalog.ts';
import { readConfigTexts } from '../core/config/files.ts';
import { initConfig } from '../core/config/init.ts';
import { parseConfig } from '../core/config/parse.ts';
import { findFleetFolder, findRepository } from '../core/location.ts';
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
  const { config, problems } = parseConfig(readConfigTexts(await findFleetFolder(process.cwd())), catalog);
  requireValid(cli, problems);
  const count = (items: unknown[] = [], noun: string): string =>
    `${items.length} ${noun}${items.length === 1 ? '' : 's'}`;
  cli.output.result(
    config,
    `The config is valid: ${count(config?.ships, 'ship')}, ${count(config?.missions, 'mission')}.`,
  );
}
