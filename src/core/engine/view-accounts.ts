import { forecast } from '../accounts/forecast.ts';
import { describeGate, hasReset, headroomOf, resetOf, type Gate } from '../accounts/headroom.ts';
import type { Standing } from '../accounts/registry.ts';
import { isMetered } from '../routing/fit.ts';
import type { Policy } from '../routing/request.ts';
import { offerOf } from '../routing/strategy.ts';
import type { AccountView, ShipView, WindowView } from './snapshot.ts';

export function viewShip(standing: Standing, policy: Policy, now: number): ShipView {
  const { ship, problem, auth, models, capabilities, levels } = standing;
  const { id, adapter, account, model, permissions, slots } = ship;
  const { gate, percent } = offerOf({ ...standing, hasFreeSlot: true }, undefined, policy, now);
  const isUnenforced = levels && permissions !== 'full' && !levels.includes(permissions);
  return {
    ...{ id, adapter, account, model, permissions, slots, problem, auth, models, capabilities, levels },
    signedOut: isSignedOut(standing),
    notice: isUnenforced
      ? `Its adapter cannot enforce "${permissions}", so its agent is not held to that level.`
      : undefined,
    headroom: gate ? 0 : percent,
    out: gate && viewGate(gate, now),
  };
}

export function viewAccounts(standings: readonly Standing[], now: number): AccountView[] {
  const accounts = new Map<string, AccountView>();
  for (const standing of standings) {
    const view = accounts.get(standing.account) ?? viewAccount(standing, now);
    accounts.set(standing.account, view);
    view.ships.push(standing.ship.id);
  }
  return [...accounts.values()];
}

function viewAccount(standing: Standing, now: number): AccountView {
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
    signedOut: isSignedOut(standing),
    billing: billingOf(standing),
    readAt: reading?.at,
    windows: windows ?? [],
    out: gate && viewGate(gate, now),
  };
}

/** A login that expired under a run still counts as `loggedIn`, so this goes by the remedy that is named. */
function isSignedOut({ problem }: Standing): boolean | undefined {
  return problem?.includes('Sign in with: ');
}

function billingOf(standing: Standing): AccountView['billing'] {
  const { ship, auth } = standing;
  if (ship.billing || !auth?.loggedIn || !auth.mode) return ship.billing;
  return isMetered(standing) ? 'metered' : 'subscription';
}

function viewGate(gate: Gate, now: number): ShipView['out'] {
  return { until: gate.until, reason: `It ${describeGate(gate, now)}.` };
}
