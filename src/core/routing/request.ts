import type { Standing } from '../accounts/registry.ts';
import type { PermissionLevel } from '../adapter/contract.ts';
import type { Config, Mission } from '../config/types.ts';

/** A ship as the router sees it. What its adapter is capable of plays no part. */
export type Candidate = Omit<Standing, 'capabilities'> & { hasFreeSlot: boolean };

export type Policy = Config['policy'];

/** A mission that is ready to start. */
export interface RouteRequest {
  mission: Mission;
  /** The ship that holds its conversation, and the level that it ran at. */
  last?: { ship: string; level: PermissionLevel };
  /** Whether a limit ended its last run. */
  displaced?: boolean;
  placement?: Placement;
}

/** The user's word on a mission's next run, which overrules the router. */
export interface Placement {
  /** This ship, even if it is metered. */
  ship?: string;
  /** Now, even on an account that is out. */
  anyway?: boolean;
}

export interface Wait {
  kind: 'wait';
  reason: string;
  /** When the answer may change by itself. */
  until?: number;
  forQuota?: true;
}
