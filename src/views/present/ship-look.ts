import type { AdapterCapabilities } from '../../core/adapter/contract.ts';
import type { AccountView, ShipView } from '../../core/engine/snapshot.ts';
import { firstLine, formatClock } from '../../core/format.ts';
import { type Icon, WARNING } from './mission-look.ts';

const STEERING: Record<AdapterCapabilities['steer'], string> = {
  'mid-run': 'Takes messages during a turn',
  turn: 'Takes messages between turns',
  none: 'Takes messages only when it starts again',
};

export function iconOfShip({ problem, out, notice }: ShipView): Icon {
  if (problem) return { icon: 'warning', color: WARNING };
  if (out) return { icon: 'clock', color: WARNING };
  return notice ? { icon: 'shield', color: WARNING } : { icon: 'hubot', color: undefined };
}

/** What keeps a ship from working, or else its headroom. Nothing when that is unknown. */
export function standingOf(ship: ShipView): string | undefined {
  const { problem, out, headroom } = ship;
  if (problem) return ship.signedOut ? 'Signed out' : firstLine(problem, 120);
  if (out) return `Out until ${formatClock(out.until)}`;
  return headroom === undefined ? undefined : `${Math.ceil(headroom)}% left`;
}

/** The standing of the ship that is best placed. One whose quota is unknown keeps the fleet from being out. */
export function bestStandingOf(ships: ShipView[]): string | undefined {
  const able = ships.filter(({ problem }) => !problem);
  const [best] = able.every(({ out }) => out)
    ? able.sort((a, b) => (a.out?.until ?? 0) - (b.out?.until ?? 0))
    : able.filter(({ out }) => !out).sort((a, b) => (b.headroom ?? -1) - (a.headroom ?? -1));
  return best && standingOf(best);
}

/** Warns of a ship unless it is known to have a subscription or to be free. */
export function billingWarning(accounts: AccountView[], ship: string): string | undefined {
  const billing = accounts.find(({ ships }) => ships.includes(ship))?.billing;
  if (!billing) return 'May bill by the token';
  return billing === 'metered' ? 'Billed by the token' : undefined;
}

export function describeCapabilities(capabilities: AdapterCapabilities): string[] {
  const { stream, steer, resume, quota, peerMesh } = capabilities;
  return [
    stream ? 'Streams its work' : 'Reports only when a turn ends',
    STEERING[steer],
    resume ? 'Resumes its conversations' : 'Carries on from a hand-over',
    quota ? 'Reports its quota' : 'Does not report its quota',
    ...(peerMesh ? ["Can message other missions' agents"] : []),
  ];
}
