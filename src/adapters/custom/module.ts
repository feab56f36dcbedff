import type { Adapter } from '../../core/adapter/contract.ts';
import { rejectUnknownOptions } from '../../core/adapter/options.ts';
import { fromFleetAdapter } from './bridge.ts';
import type { FleetAdapter } from './fleet-adapter.ts';

type Options = Record<string, unknown>;
type Shape = Record<string, 'string' | 'object' | 'function'>;

const adapterShape = {
  vendor: 'string',
  capabilities: 'object',
  authStatus: 'function',
  availableModels: 'function',
  quota: 'function',
  run: 'function',
  resume: 'function',
} satisfies Shape;

const fleetAdapterShape = {
  name: 'string',
  start: 'function',
  isAlive: 'function',
  send: 'function',
  stop: 'function',
} satisfies Shape;

/** The adapter that a module exports, in either shape, or makes from the ship's options. */
export async function adapterIn(module: unknown, options: Options): Promise<Adapter> {
  const exported = findExport(module);
  if (exported === undefined)
    throw new Error('It has no default export, and no export whose name ends in "Adapter".');
  if (typeof exported === 'function') return toAdapter(await callFactory(exported, options));
  const adapter = toAdapter(exported);
  rejectUnknownOptions(adapter.vendor, options);
  return adapter;
}

/** CommonJS puts `module.exports` under `default`, so the search goes on there. */
function findExport(module: unknown): unknown {
  if (typeof module === 'function') return module;
  const exports = Object(module) as Options;
  const fromDefault = exports.default === module ? undefined : exports.default && findExport(exports.default);
  if (fromDefault) return fromDefault;
  if (['vendor', 'run', 'name', 'start'].filter((key) => key in exports).length > 1) return module;

  const names = Object.keys(exports).filter((name) => name.endsWith('Adapter'));
  if (names.length > 1) throw new Error(`It exports ${names.join(' and ')}. Make one of them the default.`);
  return names[0] ? exports[names[0]] : exports.default;
}

function callFactory(factory: object, options: Options): unknown {
  return /^class\b/.test(Function.prototype.toString.call(factory))
    ? new (factory as new (options: Options) => unknown)(options)
    : (factory as (options: Options) => unknown)(options);
}

function toAdapter(value: unknown): Adapter {
  const members = Object(value) as Options;
  const isBridged = 'start' in members && !('run' in members);
  const missing = Object.entries(isBridged ? fleetAdapterShape : adapterShape)
    .filter(([name, type]) => typeof members[name] !== type || !members[name])
    .map(([name]) => name);
  if (missing.length > 0)
    throw new Error(
      `What it gives is no ${isBridged ? 'FleetAdapter' : 'Adapter'}: it lacks ${missing.join(', ')}.`,
    );
  return isBridged ? fromFleetAdapter(value as FleetAdapter) : (value as Adapter);
}
