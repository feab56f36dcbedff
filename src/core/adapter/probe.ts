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
  questions: Question[];
}

export type Question = keyof Finding;

/** What a ship's agent says of itself. */
export interface ShipReport {
  /** Why it cannot take a mission, and what to do about it. */
  problem?: string;
  /** Whether the problem is one that signing in cures. */
  signedOut?: boolean;
  auth?: AuthStatus;
  capabilities?: AdapterCapabilities;
  /** The levels that its adapter enforces. */
  levels?: readonly PermissionLevel[];
}

export interface Finding {
  report?: ShipReport;
  models?: ModelInfo[];
  quota?: QuotaSnapshot | null;
}

/** Runs in a process of its own, since it runs the adapter's code. No answer waits for another. */
export async function probe(
  orders: ProbeOrders,
  load: AdapterLoader,
  tell: (finding: Finding) => Promise<void>,
): Promise<void> {
  const { ship, location, questions } = orders;
  const secrets = new Secrets();
  const share = (finding: Finding): Promise<void> => tell(secrets.maskAll(finding));
  secrets.addCredentialsIn({ ...process.env, ...ship.env });
  try {
    secrets.add(...referencedValues(ship));
    const loaded = await loadShip(ship, location, load);
    const ask: Record<Question, () => Promise<Finding>> = {
      report: async () => ({ report: await reportOn(ship, loaded).catch(reportOfProblem) }),
      models: async () => ({ models: await loaded.adapter.availableModels(loaded.account) }),
      quota: async () => ({ quota: await quotaOf(loaded) }),
    };
    await Promise.allSettled(questions.map((question) => ask[question]().then(share)));
  } catch (error) {
    await share({ report: reportOfProblem(error) });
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
  const auth = await adapter.authStatus(account).catch((error: unknown) => {
    if (['auth', 'unavailable'].includes(failureOf(error).kind)) throw error;
    // A timeout, say as the machine wakes, tells nothing about the ship.
    return undefined;
  });
  const report = { auth, capabilities: adapter.capabilities, levels: adapter.levels ?? ['full'] };
  return !auth || auth.loggedIn
    ? report
    : { ...report, problem: auth.detail ?? `Ship ${ship.id} is signed out.`, signedOut: true };
}

function reportOfProblem(error: unknown): ShipReport {
  return { problem: messageOf(error), signedOut: failureOf(error).kind === 'auth' || undefined };
}
