import assert from 'node:assert/strict';
import fc from 'fast-check';
import { schedule } from '../../../src/core/routing/scheduler.ts';
import { candidate, HOUR, NOW, policy, read, record, situation, window } from './samples.ts';

const maybe = (...values) => fc.constantFrom(undefined, ...values);

const ships = fc.array(
  fc.record({
    adapter: fc.constantFrom('acme', 'other'),
    slots: fc.integer({ min: 1, max: 3 }),
    billing: maybe(undefined, 'free'),
    mode: maybe('subscription', 'subscription', 'api-key'),
    problem: maybe(undefined, undefined, 'Sign in.'),
    limitEndsIn: maybe(undefined, -HOUR, HOUR),
    windows: fc.array(
      fc.record({
        used: fc.constantFrom(0, 1, 50, 80, 100, 130),
        resetsIn: fc.constantFrom(-HOUR, HOUR, 50 * HOUR),
      }),
      { maxLength: 2 },
    ),
    latencies: fc.subarray(['fast', 'slow']),
  }),
  { maxLength: 6 },
);

const fleets = fc.record({
  ships,
  missions: fc.array(
    fc.record({ agent: maybe('acme', 'other', 's0'), thrownOutOf: maybe(undefined, 's0', 's1') }),
  ),
  rules: fc.record({
    strategy: fc.constantFrom('prefer-order', 'most-quota', 'lowest-latency', 'soonest-reset'),
    prefer: fc.shuffledSubarray(['acme', 'other', 's1']),
    latency: maybe('fast', 'slow'),
    quota_ceiling: fc.constantFrom(80, 100),
    use_metered: fc.boolean(),
  }),
});

function decide({ ships, missions, rules }, capabilities = []) {
  const candidates = ships.map(
    ({ adapter, slots, billing, mode, problem, limitEndsIn, windows, latencies }, index) => {
      const facts = {
        ...(windows.length > 0 && read(...windows.map(({ used, resetsIn }) => window(used, resetsIn)))),
        limit: limitEndsIn && { at: NOW - 2 * HOUR, until: NOW + limitEndsIn, guesses: 0 },
        auth: { loggedIn: !problem, mode },
        hasSubscription: mode === 'subscription',
        models: latencies.map((id) => ({ id, latencyClass: id })),
        capabilities: capabilities[index],
        problem,
      };
      return candidate(`s${index}`, facts, { adapter, slots, billing });
    },
  );
  const records = missions.map(({ agent, thrownOutOf: ship }, index) =>
    record(
      `M${index}`,
      { agent },
      ship && { ship, level: 'edit', work: { briefed: true }, setbacks: { limit: 1 } },
    ),
  );
  return [...schedule(situation(candidates, records, { policy: policy(rules) })).values()];
}

/** The ids of the ships that the rules allow, worked out from the sample alone. */
function allowedShips({ ships, rules }, { agent }) {
  const matching = ships
    .map((ship, index) => ({ ...ship, id: `s${index}` }))
    .filter(({ id, adapter }) => !agent || agent === id || agent === adapter);
  const mayPay = rules.use_metered || matching.every(({ mode }) => mode !== 'subscription');
  return matching
    .filter(({ problem, limitEndsIn = 0 }) => !problem && limitEndsIn <= 0)
    .filter(({ windows }) =>
      windows.every(({ used, resetsIn }) => used < rules.quota_ceiling || resetsIn < 0),
    )
    .filter(({ mode, billing }) => mayPay || mode === 'subscription' || billing === 'free');
}

const holds = (property) => fc.assert(property, { seed: 1, numRuns: 1000 });
const loadOf = (id, decisions) => decisions.filter(({ ship }) => ship?.id === id).length;

describe('routing, on any fleet', () => {
  it('never places on an account that is out or metered unasked, nor beyond its slots', () => {
    holds(
      fc.property(fleets, (fleet) => {
        const decisions = decide(fleet);
        for (const [index, { ship, reason }] of decisions.entries()) {
          assert.match(reason, /^.+$/);
          if (!ship) continue;
          assert.ok(
            allowedShips(fleet, fleet.missions[index]).some(({ id }) => id === ship.id),
            reason,
          );
          assert.ok(loadOf(ship.id, decisions) <= ship.slots, reason);
        }
      }),
    );
  });

  it('never leaves a mission waiting while an eligible slot is free', () => {
    holds(
      fc.property(fleets, (fleet) => {
        const decisions = decide(fleet);
        for (const [index, { kind, reason }] of decisions.entries()) {
          if (kind === 'place') continue;
          for (const { id, slots } of allowedShips(fleet, fleet.missions[index]))
            assert.equal(loadOf(id, decisions.slice(0, index)), slots, reason);
        }
      }),
    );
  });

  it('gives the same answer whatever the capabilities say', () => {
    const flag = fc.boolean();
    const steer = fc.constantFrom('mid-run', 'turn', 'none');
    const claims = fc.array(fc.record({ resume: flag, steer, peerMesh: flag, quota: flag, stream: flag }));
    holds(
      fc.property(fleets, claims, (fleet, claimed) =>
        assert.deepEqual(decide(fleet, claimed), decide(fleet)),
      ),
    );
  });
});
