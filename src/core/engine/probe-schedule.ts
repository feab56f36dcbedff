import type { Standing } from '../accounts/registry.ts';
import type { Question } from '../adapter/probe.ts';
import type { Ship } from '../config/types.ts';
import { needsReading } from '../routing/strategy.ts';
import type { EngineContext } from './context.ts';

const MINUTE = 60_000;
/** Vendors throttle those who ask often, and running missions report their quota anyway. */
const WHILE_IDLE = { report: 60 * MINUTE, quota: 15 * MINUTE };
const WHILE_BUSY = { report: 60 * MINUTE, quota: 5 * MINUTE };
const FIRST_TIME = { report: Infinity, quota: Infinity };
const SIGN_IN = { report: 0, quota: Infinity };
const ON_REQUEST = { report: 0, quota: MINUTE };

/** Decides when the ships' agents are asked about their sign-in and quota. */
export class ProbeSchedule {
  constructor(private readonly context: EngineContext) {}

  standings(): Standing[] {
    return this.ships().map((ship) => this.context.registry.standing(ship));
  }

  /** Asks only what could change where queued missions go, since their start needs the machine. */
  beforePlacing(): void {
    for (const { ship, capabilities, reading } of this.standings()) {
      const wantsQuota = this.dependsOnQuota(ship) || (!reading && capabilities?.quota !== false);
      this.context.registry.refresh(ship, wantsQuota ? WHILE_BUSY : FIRST_TIME);
    }
  }

  /** The user may have installed an agent or signed in since it had a problem. */
  onQueuing(): void {
    for (const { ship, problem, hasSubscription, auth } of this.standings()) {
      const isInDoubt = problem ?? (!auth || (hasSubscription && auth.mode !== 'subscription'));
      if (isInDoubt) this.context.registry.refresh(ship, this.dependsOnQuota(ship) ? ON_REQUEST : SIGN_IN);
    }
  }

  /** Returns when to call it again. */
  inTheBackground(isBusy: boolean): number {
    const ages = isBusy ? WHILE_BUSY : WHILE_IDLE;
    for (const ship of this.ships()) this.context.registry.refresh(ship, ages);
    return Date.now() + ages.quota;
  }

  /** Asks one ship or all, and resolves when the `awaited` questions are answered or given up. */
  async onRequest(awaited: Question[] = ['report', 'models', 'quota'], shipId?: string): Promise<void> {
    const { registry } = this.context;
    const ships = this.ships().filter(({ id }) => id === (shipId ?? id));
    for (const ship of ships) registry.refresh(ship, ON_REQUEST);
    for (const ship of ships) await registry.answers(ship, awaited);
  }

  private dependsOnQuota(ship: Ship): boolean {
    return needsReading(ship, this.context.source.config.policy);
  }

  private ships(): Ship[] {
    return this.context.source.config.ships.filter(({ enabled }) => enabled);
  }
}
