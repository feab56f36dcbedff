import { forecast } from '../accounts/forecast.ts';
import { describeGate, hasReset, headroomOf, resetOf, type Gate } from '../accounts/headroom.ts';
import type { Standing } from '../accounts/registry.ts';
import { findBuiltIn, type Catalog } from '../adapter/catalog.ts';
import { isMetered } from '../routing/fit.ts';
import type { Policy } from '../routing/request.ts';
import { offerOf } from '../routing/strategy.ts';
import type { AccountView, ShipView, WindowView } from './snapshot.ts';

export function viewShip(standing: Standing, catalog: Catalog, policy: Policy, now: number): ShipView {
  const { ship, problem, auth, models, capabilities, levels } = standing;
  const { id, adapter, account, model, permissions, slots } = ship;
  const { gate, percent } = offerOf({ ...standing, hasFreeSlot: true }, undefined, policy, now);
  const isUnenforced = levels && permissions !== 'full' && !levels.includes(permissions);
  return {
    ...{ id, adapter, account, model, permissions, slots, problem, auth, models, capabilities, levels },
    signedOut: needsSignIn(standing, catalog),
    notice: isUnenforced
      ? `Its adapter cannot enforce "${permissions}", so its agent is not held to that level.`
      : undefined,
    headroom: gate ? 0 : percent,
    out: gate && viewGate(gate, now),
  };
}

export function viewAccounts(standings: readonly Standing[], catalog: Catalog, now: number): AccountView[] {
  const accounts = new Map<string, AccountView>();
  for (const standing of standings) {
    const view = accounts.get(standing.account) ?? viewAccount(standing, catalog, now);
    accounts.set(standing.account, view);
    view.ships.push(standing.ship.id);
  }
  return [...accounts.values()];
}

function viewAccount(standing: Standing, catalog: Catalog, now: number): AccountView {
  const { ship, auth, models, problem, reading } = standing;
  const { gate } = headroomOf(standing, 100, undefined, now);
  const windows = reading?.quota.windows.map((window): WindowView => ({
    label: window.label,
    model: window.model,
    usedPercent: hasReset(window, now) ? undefined : window.usedPercent,
    resetAt: resetOf(window),
    outAt: hasReset(window, now) ? undefined : forecast(reading, window, now),
    history: reading.history.flatMap(([at, used]) => {
      const percent = used[window.label];
      return percent === undefined ? [] : [[at, percent] as const];
    }),
  }));
  return {
    ...{ adapter: ship.adapter, label: ship.account ?? ship.config_dir, ships: [], auth, models, problem },
    signedOut: needsSignIn(standing, catalog),
    billing: billingOf(standing),
    readAt: reading?.at,
    windows: windows ?? [],
    out: gate && viewGate(gate, now),
  };
}

/** An agent with no sign-in to open shows its own words instead. */
function needsSignIn({ ship, signedOut }: Standing, catalog: Catalog): boolean | undefined {
  return signedOut && findBuiltIn(catalog, ship.adapter)?.cli?.signIn !== undefined;
}

function billingOf(standing: Standing): AccountView['billing'] {
  const { ship, auth } = standing;
  if (ship.billing || !auth?.loggedIn || !auth.mode) return ship.billing;
  return isMetered(standing) ? 'metered' : 'subscription';
}

function viewGate(gate: Gate, now: number): ShipView['out'] {
  return { until: gate.until, reason: `It ${describeGate(gate, now)}.` };
}
