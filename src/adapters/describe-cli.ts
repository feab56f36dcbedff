import type { Cli } from '../core/adapter/cli.ts';
import { catalog } from './catalog.ts';

type Entry = Extract<(typeof catalog)[number], { cli: object }>;

/** Joins what the catalog says about a CLI with what only its adapter needs to know. */
export function describeCli(
  name: Entry['name'],
  variables: Pick<Cli, 'minVersion' | 'credentialVariables' | 'subscriptionVariables'>,
): Cli {
  const { title, cli } = catalog.find((entry) => entry.name === name) as Entry;
  return { title, ...cli, ...variables };
}
