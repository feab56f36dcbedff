import type { TokenUsage } from '../../core/adapter/contract.ts';
import type { AccountView } from '../../core/engine/snapshot.ts';

export interface QuotaModel {
  fleets: FleetQuota[];
}

export interface FleetQuota {
  folder: string;
  name: string;
  accounts: TitledAccount[];
  /** Changes whenever a run ends, and so whenever `spending` has more to tell. */
  workedMs: number;
}

export interface TitledAccount extends AccountView {
  title: string;
}

export interface Total {
  name: string;
  usage: TokenUsage;
}

/** Missions and ships come heaviest first, and days latest first. */
export type Totals = Record<'Mission' | 'Ship' | 'Day', Total[]>;

export type QuotaCalls = {
  spending: (args: { folder: string }) => Totals;
  signIn: (args: { folder: string; ship: string }) => void;
};
