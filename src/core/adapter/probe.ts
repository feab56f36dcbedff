import type { Ship } from '../config/types.ts';
import { messageOf } from '../errors.ts';
import type { FleetLocation } from '../location.ts';
import { Secrets } from '../secrets.ts';
import { referencedValues } from './account.ts';
import type {
  AdapterCapabilities,
  AuthStatus,
  ModelInfo,
  PermissionLevel,
  QuotaSnapshot,
} from './contract.ts';
import { loadShip, type AdapterLoader, type LoadedShip } from './load-ship.ts';
import { failureOf } from './failure.ts';

export interface ProbeOrders {
  ship: Ship;
  location: FleetLocation;
  report: boolean;
  quota: boolean;
}

/** What a ship's agent says of itself. */
export interface ShipReport {
  /** Why it cannot take a mission, and what to do about it. */
  problem?: string;
  auth?: AuthStatus;
  models?: ModelInfo[];
  capabilities?: AdapterCapabilities;
  /** The levels that its adapter enforces. */
  levels?: readonly PermissionLevel[];
}

export interface Finding {
  report?: ShipReport;
  quota?: QuotaSnapshot | null;
}

/** Runs in a process of its own, since it runs the adapter's code. A slow quota holds up no report. */
export async function probe(
  orders: ProbeOrders,
  load: AdapterLoader,
  tell: (finding: Finding) => Promise<void>,
): Promise<void> {
  const { ship, location } = orders;
  const secrets = new Secrets();
  const share = (finding: Finding): Promise<void> => tell(secrets.maskAll(finding));
  const shareProblem = (error: unknown): Promise<void> => share({ report: { problem: messageOf(error) } });
  secrets.addCredentialsIn({ ...process.env, ...ship.env });
  try {
    secrets.add(...referencedValues(ship));
    const loaded = await loadShip(ship, location, load);
    await Promise.allSettled([
      orders.report && reportOn(ship, loaded).then((report) => share({ report }), shareProblem),
      orders.quota && quotaOf(loaded).then((quota) => share({ quota })),
    ]);
  } catch (error) {
    await shareProblem(error);
  }
}

/** An adapter should never throw here, but one that does has only failed to answer. */
export async function quotaOf({ adapter, account }: LoadedShip): Promise<QuotaSnapshot | null> {
  try {
    return await adapter.quota(account);
  } catch {
    return null;
  }
}

async function reportOn(ship: Ship, { adapter, account }: LoadedShip): Promise<ShipReport> {
  const [auth, models] = await Promise.all([
    // A timeout, say as the machine wakes, tells nothing about the ship.
    adapter.authStatus(account).catch((error: unknown) => {
      if (['auth', 'unavailable'].includes(failureOf(error).kind)) throw error;
      return undefined;
    }),
    adapter.availableModels(account).catch(() => undefined),
  ]);
  const problem = !auth || auth.loggedIn ? undefined : (auth.detail ?? `Ship ${ship.id} is signed out.`);
  return { problem, auth, models, capabilities: adapter.capabilities, levels: adapter.levels ?? ['full'] };
}
