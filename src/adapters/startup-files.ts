import { catalog } from './catalog.ts';
import { loadBuiltIn } from './load.ts';

/** Globs of the files that any built-in agent runs at start. One that needs options has no such files. */
export async function builtInStartupFiles(): Promise<string[]> {
  const adapters = await Promise.allSettled(catalog.map(async ({ name }) => await loadBuiltIn(name, {})));
  return adapters.flatMap((adapter) => (adapter.status === 'fulfilled' && adapter.value?.startupFiles) || []);
}
