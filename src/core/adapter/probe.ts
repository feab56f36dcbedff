import type { Ship } from '../config/types.ts';
import { messageOf } from '../errors.ts';
import type { FleetLocation } from '../location.ts';
import { Secrets } from '../secrets.ts';
import { referencedValues } from './account.ts';
import type { AdapterCapabilities, AuthStatus, ModelInfo, PermissionLevel } from './contract.ts';
import { musterCrew, type AdapterLoader } from './crew.ts';

export interface ProbeOrders {
  ship: Ship;
  location: FleetLocation;
}

/** What a ship's agent says of itself. */
export interface ShipReport {
  /** Why it cannot take a mission, and what to do about it. */
  problem?: string;
  auth?: AuthStatus;
  models?: ModelInfo[];
  capabilities?: AdapterCapabilities;
  levels?: readonly PermissionLevel[];
}

/** Runs in a process of its own, since it runs the adapter's code. */
export async function probe({ ship, location }: ProbeOrders, load: AdapterLoader): Promise<ShipReport> {
  const secrets = new Secrets();
  secrets.addCredentialsIn({ ...process.env, ...ship.env });
  try {
    secrets.add(...referencedValues(ship));
    const { adapter, account } = await musterCrew(ship, location, load);
    const [auth, models] = await Promise.all([
      adapter.authStatus(account),
      adapter.availableModels(account).catch(() => undefined),
    ]);
    const problem = auth.loggedIn ? undefined : (auth.detail ?? `Ship ${ship.id} is signed out.`);
    return secrets.maskAll({
      problem,
      auth,
      models,
      capabilities: adapter.capabilities,
      levels: adapter.levels,
    });
  } catch (error) {
    return { problem: secrets.mask(messageOf(error)) };
  }
}
