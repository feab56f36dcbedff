import { catalog } from './adapters/catalog.ts';
import { FleetSession, type SessionOptions } from './core/engine/session.ts';
import type { FleetLocation } from './core/location.ts';

/** Opens a fleet with the built-in adapters. */
export function openFleet(
  location: FleetLocation,
  options: Omit<SessionOptions, 'catalog'>,
): Promise<FleetSession> {
  return FleetSession.open(location, { ...options, catalog });
}
