import { nextReading } from '../../../src/core/accounts/ledger.ts';
import type { QuotaWindow } from '../../../src/core/adapter/contract.ts';
import type { Mission, Ship } from '../../../src/core/config/types.ts';
import type { Candidate, Policy } from '../../../src/core/routing/request.ts';
import { queuedRecord } from '../../../src/core/state/events.ts';
import type { MissionRecord } from '../../../src/core/state/records.ts';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
/** Noon in the local zone, so that the times in reasons are the same everywhere. */
export const NOW = new Date(2030, 0, 7, 12).getTime();

/** An idle ship, signed in to a subscription of its own, of which no quota is known. */
export function candidate(id: string, facts: Partial<Candidate> = {}, ship: Partial<Ship> = {}): Candidate {
  return {
    ship: {
      id,
      adapter: 'acme',
      slots: 1,
      permissions: 'edit',
      allow: [],
      enabled: true,
      env: {},
      options: {},
      ...ship,
    },
    account: id,
    auth: { loggedIn: true, mode: 'subscription' },
    levels: ['read-only', 'edit', 'full'],
    hasSubscription: true,
    checking: false,
    hasFreeSlot: true,
    ...facts,
  };
}

export const METERED = { auth: { loggedIn: true, mode: 'api-key' }, hasSubscription: false };

export function window(usedPercent: number, resetsIn = HOUR, fields = {}): QuotaWindow {
  return { label: '5-hour', usedPercent, resetAt: new Date(NOW + resetsIn).toISOString(), ...fields };
}

export function snapshot(...windows: QuotaWindow[]) {
  return { vendor: 'acme', allowed: windows.every((it) => it.usedPercent < 100 || it.model), windows };
}

/** The facts of an account that has just been read. */
export function read(...windows: QuotaWindow[]) {
  return { reading: nextReading(undefined, snapshot(...windows), NOW) };
}

export function policy(fields: Partial<Policy> = {}): Policy {
  return {
    strategy: 'prefer-order',
    prefer: [],
    quota_ceiling: 100,
    use_metered: false,
    on_limit: 'move',
    ...fields,
  };
}

export function mission(id: string, fields: Partial<Mission> = {}): Mission {
  return { id, brief: 'Do it.', depends: [], allow_empty: false, ...fields };
}

/** A queued mission, unless `history` says otherwise. */
export function record(
  id: string,
  fields: Partial<Mission> = {},
  history: Partial<MissionRecord> = {},
): MissionRecord {
  const queued = { key: id, mission: mission(id, fields), origin: { target: 'main' }, unattended: false };
  return { ...queuedRecord({ type: 'queued', ...queued }), ...history };
}

export function situation(ships: Candidate[], records: MissionRecord[], fields = {}) {
  const missions = new Map(records.map((it) => [it.mission.id, it]));
  return { ships, missions, awaitingUser: new Set<string>(), policy: policy(), now: NOW, ...fields };
}
