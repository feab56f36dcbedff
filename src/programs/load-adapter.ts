import { catalog } from '../adapters/catalog.ts';
import { loadBuiltIn } from '../adapters/load.ts';
import type { AdapterLoader } from '../core/adapter/crew.ts';
import { FleetError } from '../core/errors.ts';

export const loadAdapter: AdapterLoader = async ({ adapter: name, options }) => {
  const adapter = await loadBuiltIn(name, options);
  if (adapter) return adapter;
  throw new FleetError(
    `There is no adapter "${name}". Use one of: ${catalog.map((it) => it.name).join(', ')}.`,
  );
};
