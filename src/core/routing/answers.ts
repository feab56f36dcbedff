// All the cases in which a mission waits for a probe.
import { isMetered, mayBeSubscription, names, offers } from './fit.ts';
import type { Candidate, Policy, RouteRequest, Wait } from './request.ts';
import { needsReading, rankOf, wantedLatency, weighsQuota } from './strategy.ts';

const READING_MS = 3000;
const FIRST_READING_MS = 10_000;

/** The wait, if any, that must come before a mission starts on `chosen`, which is one of `named`. */
export function awaitedAnswer(
  request: RouteRequest,
  named: readonly Candidate[],
  chosen: Candidate,
  policy: Policy,
  now: number,
): Wait | undefined {
  const { model } = request.mission;
  const others = named.filter((other) => other !== chosen);
  const unlisted = model ? others.filter(({ listing }) => listing) : [];
  if (isMetered(chosen) && !policy.use_metered) {
    const cheaper = others.filter(
      (other) =>
        (other.checking && mayBeSubscription(other)) || (other.hasSubscription && unlisted.includes(other)),
    );
    if (cheaper.length > 0)
      return waitFor(cheaper, `first, since ${chosen.ship.id} may be billed by the token`);
  }
  // The wrong vendor would only fail the mission.
  const otherVendors = unlisted.filter(({ ship }) => ship.adapter !== chosen.ship.adapter);
  if (model && otherVendors.length > 0 && !offers(chosen, model))
    return waitFor(otherVendors, `for the model ${model}`);

  const unread = (weighsQuota(policy) ? named : [chosen]).filter(
    (it) => it.hasFreeSlot && patienceForReading(it, policy) > now,
  );
  if (unread[0] && !request.placement)
    return waitFor(unread, 'for quota', patienceForReading(unread[0], policy));

  const rivals = newRivals(request, named, chosen, policy).filter(({ graceUntil = 0 }) => graceUntil > now);
  return rivals[0] && waitFor(rivals, 'for the first time', rivals[0].graceUntil);
}

/** A mission that no ship can take is refused only once the answers are in. */
export function lastHope(named: readonly Candidate[]): Wait | undefined {
  const asked = named.filter(({ checking, listing }) => checking || listing);
  return asked.length > 0 ? waitFor(asked, 'before giving up') : undefined;
}

/** Until when a reading that is under way is worth a wait. */
function patienceForReading(candidate: Candidate, policy: Policy): number {
  const { readingDue, ship } = candidate;
  if (!readingDue) return 0;
  // An account that was never read may be spent, and its vendor may then bill overage.
  if (
    readingDue.isFirst &&
    (candidate.hasSubscription || mayBeSubscription(candidate)) &&
    !policy.use_metered
  )
    return readingDue.askedAt + FIRST_READING_MS;
  return needsReading(ship, policy) ? readingDue.askedAt + READING_MS : 0;
}

/** The new ships whose answer could change the choice. */
function newRivals(
  { mission }: RouteRequest,
  named: readonly Candidate[],
  chosen: Candidate,
  policy: Policy,
): Candidate[] {
  const isAhead = (other: Candidate): boolean =>
    (rankOf(other, policy) - rankOf(chosen, policy) || named.indexOf(other) - named.indexOf(chosen)) < 0;
  const needsModels = (other: Candidate): boolean =>
    mission.model ? isAhead(other) : wantedLatency(policy) !== undefined;
  return named.filter(
    (other) =>
      other.graceUntil &&
      other.hasFreeSlot &&
      ((other.checking && (other === chosen || isAhead(other) || weighsQuota(policy))) ||
        (other.listing && needsModels(other))),
  );
}

function waitFor(candidates: readonly Candidate[], why: string, until?: number): Wait {
  return { kind: 'wait', reason: `Checking ${names(candidates)} ${why}`, until };
}
