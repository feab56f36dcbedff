import { orderLandings } from '../landing/order.ts';
import { schedule } from '../routing/scheduler.ts';
import type { EngineParts } from './handler.ts';
import type { FleetSnapshot } from './snapshot.ts';
import { viewAccounts, viewShip } from './view-accounts.ts';
import { describeClashes, viewMissions } from './view.ts';

/** How the fleet stands, for an engine that opened at `openedAt`. */
export function viewFleet(engine: EngineParts, openedAt: number): FleetSnapshot {
  const { location, catalog, source, runs, pool, mergeQueue } = engine;
  const situation = engine.situation();
  const { missions: records, ships, policy, now } = situation;
  return {
    problems: source.problems,
    unacceptedChanges: source.unacceptedChanges,
    ships: ships.map((standing) => viewShip(standing, catalog, policy, now)),
    accounts: viewAccounts(ships, catalog, now),
    missions: viewMissions({
      location,
      records,
      discarded: engine.journal.state.discarded,
      openedAt,
      configured: source.config.missions,
      decisions: pool.holdForSpares(schedule(situation)),
      held: orderLandings(records).held,
      verifying: mergeQueue.handle?.status.verifying ?? [],
      clashes: describeClashes(records),
      withPullRequest: mergeQueue.pullRequests.viewer(),
      statusOf: (id) => runs.handles.get(id)?.status,
    }),
  };
}
