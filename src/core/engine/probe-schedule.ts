import type { Standing } from '../accounts/registry.ts';
import type { Ship } from '../config/types.ts';
import type { EngineContext } from './context.ts';

const MINUTE = 60_000;
/** Vendors throttle those who ask often, and running missions report their quota anyway. */
const WHILE_IDLE = { report: 60 * MINUTE, quota: 15 * MINUTE };
const WHILE_BUSY = { report: 60 * MINUTE, quota: 5 * MINUTE };
const ON_REQUEST = { report: 0, quota: MINUTE };

/** Decides when the ships' agents are asked about their sign-in and quota. */
export class ProbeSchedule {
  constructor(private readonly context: EngineContext) {}

  standings(): Standing[] {
    return this.ships().map((ship) => this.context.registry.standing(ship));
  }

  /** Asks only what could change where a queued mission goes, since the missions wait a moment for it. */
  beforePlacing(): void {
    const { registry, source } = this.context;
    const { strategy, quota_ceiling: ceiling } = source.config.policy;
    for (const ship of this.ships()) {
      const weighsQuota =
        ['most-quota', 'soonest-reset'].includes(strategy) || (ship.quota_ceiling ?? ceiling) < 100;
      if (weighsQuota || registry.isUnknown(ship))
        void registry.refresh(ship, WHILE_BUSY, { decisive: true });
    }
  }

  /** The user may have installed an agent or signed in since it had a problem. */
  onQueuing(): void {
    for (const { ship, problem, isSilent, hasSubscription, auth } of this.standings()) {
      const isInDoubt =
        problem !== undefined || isSilent || (hasSubscription && auth?.mode !== 'subscription');
      if (isInDoubt) void this.context.registry.refresh(ship, ON_REQUEST, { decisive: true });
    }
  }

  /** Returns when to call it again. */
  inTheBackground(isBusy: boolean): number {
    const ages = isBusy ? WHILE_BUSY : WHILE_IDLE;
    for (const ship of this.ships()) void this.context.registry.refresh(ship, ages);
    return Date.now() + ages.quota;
  }

  async onRequest(): Promise<void> {
    await Promise.all(this.ships().map((ship) => this.context.registry.refresh(ship, ON_REQUEST)));
  }

  private ships(): Ship[] {
    return this.context.source.config.ships.filter(({ enabled }) => enabled);
  }
}
