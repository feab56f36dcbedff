import { join } from 'node:path';
import { createJiti } from 'jiti/static';
import type { Adapter } from '../../core/adapter/contract.ts';
import { adapterIn } from './module.ts';

interface Source {
  /** A package, or a path from `folder`. */
  name: string;
  folder: string;
  options: Record<string, unknown>;
  /** What the module gets for `agent-fleet`, which need not be installed beside it. */
  api: object;
}

/** Loads an adapter from ESM, CommonJS or TypeScript. Gives `undefined` when there is no such module. */
export async function loadCustom({ name, folder, options, api }: Source): Promise<Adapter | undefined> {
  const jiti = createJiti(join(folder, 'package.json'), {
    // The cache would be written into the user's checkout.
    fsCache: false,
    interopDefault: false,
    virtualModules: { 'agent-fleet': api },
  });
  const url = jiti.esmResolve(name, { try: true });
  return url ? adapterIn(await jiti.import(url), options) : undefined;
}
