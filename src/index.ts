import type { FleetResult, RunFleetOptions } from './run-fleet.ts';

export { createA2AAdapter, type A2AConfig } from './adapters/a2a/index.ts';
export { fromFleetAdapter } from './adapters/custom/bridge.ts';
export type * from './adapters/custom/fleet-adapter.ts';
export { canSteer, canStream } from './core/adapter/capabilities.ts';
export type * from './core/adapter/contract.ts';
export { defineAdapter, type AdapterDefinition } from './core/adapter/define.ts';
export { AgentError } from './core/adapter/failure.ts';
export type * from './core/adapter/turn.ts';
export type { FleetSnapshot, MissionState, MissionView, ShipView } from './core/engine/snapshot.ts';
export type { FleetResult, RunFleetOptions };

/**
 * Does what `fleet run` does, and resolves when no mission can go further. It rejects only when
 * nothing could be run, as with an invalid config or an unknown id.
 */
export async function runFleet(options: RunFleetOptions = {}): Promise<FleetResult> {
  const { runFleetWith } = await import('./run-fleet.ts');
  return runFleetWith(import.meta.dirname, options);
}
