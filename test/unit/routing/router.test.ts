import assert from 'node:assert/strict';
import { route } from '../../../src/core/routing/router.ts';
import { candidate, HOUR, METERED, MINUTE, mission, NOW, policy, read, window } from './samples.ts';

const [a, b] = [candidate('a'), candidate('b')];
const BUSY = { hasFreeSlot: false };
const SPENT = read(window(100));
const FROM_A = { last: { ship: 'a', level: 'edit' } };
const MODELS = {
  models: [
    { id: 'default', label: 'Default (big-2)', latencyClass: 'slow', default: true },
    { id: 'small', latencyClass: 'fast' },
  ],
};

function decide(candidates, { wants = {}, rules = {}, now = NOW, ...history } = {}) {
  return route({ mission: mission('M1', wants), ...history }, candidates, policy(rules), now);
}

function check(candidates, options, reason: string) {
  assert.equal(decide(candidates, options).reason, reason);
}

const shipFor = (candidates, options = {}) => decide(candidates, options).ship?.id;

describe('the router', () => {
  describe('rule 1: ships that can do the job', () => {
    it('matches by ship, adapter and model', () => {
      const ships = [a, candidate('b', MODELS, { adapter: 'other' })];
      for (const wants of [{ agent: 'b' }, { agent: 'other' }, { model: 'small' }])
        assert.equal(shipFor(ships, { wants }), 'b');
      check(ships, { wants: { agent: 'c' } }, 'No enabled ship is or runs c.');
      check([], {}, 'No ship is enabled.');
    });

    it('keeps a model that nobody lists with the vendor that first took it', () => {
      const ships = [candidate('a', SPENT), candidate('b', {}, { adapter: 'other' })];
      assert.equal(decide(ships, { wants: { model: 'rare' }, ...FROM_A }).kind, 'wait');
    });

    it('passes over a ship that is signed out or busy', () => {
      const signedOut = candidate('a', { problem: 'Sign in.' });
      assert.equal(shipFor([signedOut, b]), 'b');
      assert.deepEqual(decide([signedOut]), { kind: 'refuse', reason: 'Sign in.' });
      check([signedOut, candidate('b', BUSY)], {}, 'Waits for a free slot on b');
    });

    it('holds to permissions, and never raises them on a move', () => {
      assert.equal(shipFor([candidate('a', {}, { permissions: 'read-only' }), b]), 'b');
      const lax = candidate('a', { levels: ['full'] });
      check([lax], { wants: { permissions: 'read-only' } }, 'Ship a cannot enforce read-only.');
      const moved = decide([candidate('a', SPENT), candidate('b', {}, { permissions: 'full' })], FROM_A);
      assert.deepEqual([moved.ship.id, moved.level], ['b', 'edit']);
      assert.equal(
        decide([candidate('a', SPENT), candidate('b', { levels: ['full'] })], FROM_A).kind,
        'wait',
      );
    });
  });

  describe('rule 2: accounts that are out', () => {
    it('keeps one out until the last of its spent windows resets', () => {
      const ships = [candidate('a', read(window(100), window(100, 3 * HOUR, { label: 'Weekly' })))];
      check(ships, {}, 'Waits for quota: a has used 100% of its Weekly quota; it resets at 15:00');
      assert.equal(shipFor(ships, { now: NOW + 3 * HOUR - 1 }), undefined);
      assert.equal(shipFor(ships, { now: NOW + 3 * HOUR }), 'a');
    });

    it("applies the ship's ceiling before the fleet's", () => {
      const rules = { quota_ceiling: 80 };
      const reason =
        'Waits for quota: a has used 80% of its 5-hour quota, and its ceiling is 80%; it resets at 13:00';
      check([candidate('a', read(window(80)))], { rules }, reason);
      assert.equal(shipFor([candidate('a', read(window(80)), { quota_ceiling: 90 })], { rules }), 'a');
    });

    it('believes a refusal that no window explains', () => {
      const { reading } = read();
      const refused = candidate('a', {
        reading: { ...reading, quota: { ...reading.quota, allowed: false } },
      });
      const reason =
        'Waits for quota: a is refused by its vendor; no reset time is known, so Fleet tries again at 12:15';
      check([refused], {}, reason);
    });

    it("applies a model's own window to that model, also as the default", () => {
      const ships = [candidate('a', { ...MODELS, ...read(window(40), window(100, HOUR, { model: 'big' })) })];
      assert.equal(shipFor(ships, { wants: { model: 'small' } }), 'a');
      assert.equal(shipFor(ships, { wants: { model: 'big-2' } }), undefined);
      assert.equal(shipFor(ships), undefined);
    });

    it('takes 1 for one percent', () => {
      for (const used of [0, 0.5, 1]) assert.equal(shipFor([candidate('a', read(window(used)))]), 'a');
    });
  });

  it('rule 3: keeps a ship of unknown quota in, and sorts it last', () => {
    const ships = [a, candidate('b', read(window(99)))];
    assert.equal(shipFor(ships), 'a');
    for (const strategy of ['most-quota', 'soonest-reset'])
      assert.equal(shipFor(ships, { rules: { strategy } }), 'b');
  });

  describe('rule 4: the metered guard', () => {
    const paid = candidate('paid', METERED);

    it('holds while the subscription is busy, spent or signed out', () => {
      for (const state of [BUSY, SPENT, { problem: 'Sign in.' }]) {
        assert.equal(shipFor([paid, candidate('a', state)]), undefined);
        assert.equal(shipFor([paid, candidate('a', state)], { rules: { use_metered: true } }), 'paid');
      }
    });

    it('takes an unknown mode for metered, unless the ship is free', () => {
      const unknown = { ...METERED, auth: { loggedIn: true } };
      assert.equal(shipFor([candidate('local', unknown), a]), 'a');
      assert.equal(shipFor([candidate('local', unknown, { billing: 'free' }), a]), 'local');
    });

    it('gives way where no subscription matches, and to a move by hand', () => {
      assert.equal(decide([paid]).metered, true);
      assert.equal(shipFor([paid, a], { wants: { agent: 'paid' } }), 'paid');
      check([paid, a], { placement: { ship: 'paid' } }, 'On paid: you chose it');
    });
  });

  it('rule 5: narrows to the wanted latency where a free ship has it, and picks the model', () => {
    const rules = { latency: 'fast' };
    check(
      [a, candidate('b', MODELS)],
      { rules },
      'On b with small: it is the only free ship with a fast model',
    );
    assert.equal(shipFor([a, candidate('b', { ...MODELS, ...BUSY })], { rules }), 'a');
    assert.equal(decide([candidate('b', MODELS, { model: 'default' })], { rules }).model, 'default');
  });

  describe('rule 6: strategies', () => {
    const ships = [
      candidate('first', read(window(50, 4 * HOUR))),
      candidate('roomy', read(window(10, 3 * HOUR))),
      candidate('quick', { ...MODELS, ...read(window(5, 3 * HOUR), window(70, 90 * HOUR)) }),
      candidate('expiring', read(window(90, HOUR)), { adapter: 'other' }),
    ];
    const reasons = {
      'prefer-order': 'On first: it comes first in the order of preference',
      'most-quota': 'On roomy: it has the most quota left (90%)',
      'lowest-latency': 'On quick with small: it has a fast model',
      'soonest-reset': 'On expiring: its quota expires first (13:00)',
    };
    for (const [strategy, reason] of Object.entries(reasons))
      it(strategy, () => check(ships, { rules: { strategy } }, reason));

    it('prefers by adapter or ship, which also breaks ties', () => {
      assert.equal(shipFor(ships, { rules: { prefer: ['other', 'roomy'] } }), 'expiring');
      assert.equal(shipFor([a, b], { rules: { strategy: 'most-quota', prefer: ['b'] } }), 'b');
    });
  });

  describe('rule 7: waiting', () => {
    const ships = [candidate('a', read(window(100, 2 * HOUR))), candidate('b', SPENT)];

    it('lasts until the earliest reset', () => {
      const { until, forQuota } = decide(ships);
      assert.deepEqual([until, forQuota], [NOW + HOUR, true]);
      assert.equal(decide([...ships, candidate('c', BUSY)]).until, NOW + HOUR);
    });

    it('ends with "run anyway", which still takes quota first and pays nothing', () => {
      const anyway = { placement: { anyway: true } };
      check([candidate('paid', METERED), ...ships], anyway, 'On a: you said to run it anyway');
      assert.equal(shipFor([...ships, candidate('c')], anyway), 'c');
    });
  });

  describe('probes that have not answered', () => {
    const paid = candidate('paid', METERED);
    const UNHEARD = { auth: undefined, hasSubscription: false, checking: true };
    const NEW = { graceUntil: NOW + 2000 };
    const [late, fresh] = [candidate('a', UNHEARD), candidate('a', { ...UNHEARD, ...NEW })];

    it('give a new ship a moment, but only if it could be the choice', () => {
      const wait = { kind: 'wait', reason: 'Checking a for the first time', until: NOW + 2000 };
      assert.deepEqual(decide([fresh, b]), wait);
      assert.deepEqual(decide([fresh]), wait);
      assert.equal(shipFor([fresh, b], { now: NOW + 2000 }), 'b');
      assert.equal(shipFor([b, fresh]), 'b');
      assert.equal(shipFor([fresh, b], { rules: { prefer: ['b'] } }), 'b');
    });

    it('hold a mission for a reading only where a ceiling or the strategy needs it, and briefly', () => {
      const asked = candidate('a', { readingDue: { askedAt: NOW, isFirst: false } });
      const wait = { kind: 'wait', reason: 'Checking a for quota', until: NOW + 3000 };
      assert.equal(shipFor([asked, b]), 'a');
      assert.deepEqual(decide([asked, b], { rules: { quota_ceiling: 80 } }), wait);
      assert.equal(shipFor([b, asked], { rules: { quota_ceiling: 80 } }), 'b');
      assert.deepEqual(decide([b, asked], { rules: { strategy: 'most-quota' } }), wait);
      assert.equal(shipFor([asked, b], { rules: { quota_ceiling: 80 }, now: NOW + 3000 }), 'a');
    });

    it("hold a mission for an account's first reading, unless the user is willing to pay", () => {
      const unread = candidate('a', { readingDue: { askedAt: NOW, isFirst: true } });
      assert.deepEqual(decide([unread]), {
        kind: 'wait',
        reason: 'Checking a for quota',
        until: NOW + 10_000,
      });
      assert.equal(shipFor([unread], { rules: { use_metered: true } }), 'a');
      assert.equal(shipFor([b, unread]), 'b');
    });

    it('leave the last answer in force', () => {
      assert.equal(shipFor([candidate('a', { checking: true }), b]), 'a');
      const signedOut = candidate('a', { checking: true, problem: 'Sign in.' });
      assert.equal(shipFor([signedOut, b]), 'b');
      check([signedOut], {}, 'Checking a before giving up');
    });

    it('hold a mission only where it might be billed beside a subscription', () => {
      assert.equal(shipFor([paid, late]), 'a');
      assert.equal(shipFor([paid, { ...late, checking: false }]), 'a');
      const pair = [candidate('c', UNHEARD), late];
      check(pair, {}, 'Checking a first, since c may be billed by the token');
      assert.equal(shipFor(pair, { rules: { use_metered: true } }), 'c');
      const signingIn = { ...late, auth: { loggedIn: false }, problem: 'Sign in.' };
      check([paid, signingIn], {}, 'Checking a first, since paid may be billed by the token');
    });

    it('wait for models only where the choice needs them', () => {
      const listing = candidate('c', { listing: true, ...NEW }, { adapter: 'other' });
      const wants = { model: 'small' };
      assert.equal(shipFor([listing, b]), 'c');
      check([listing, b], { rules: { latency: 'fast' } }, 'Checking c for the first time');
      check([b, listing], { wants, now: NOW + 2000 }, 'Checking c for the model small');
      assert.equal(shipFor([candidate('b', MODELS), listing], { wants }), 'b');
      assert.equal(decide([{ ...paid, ...MODELS }, listing], { wants }).kind, 'wait');
    });
  });

  describe('a mission that has begun', () => {
    it('keeps its conversation, even at the price of a wait for a slot', () => {
      check([b, a], FROM_A, 'On a: it holds the conversation');
      check([b, candidate('a', BUSY)], FROM_A, 'Waits for a free slot on a');
    });

    it('takes the first free slot after a limit', () => {
      check([candidate('a', BUSY), b], { ...FROM_A, displaced: true }, 'On b: a has no free slot');
    });

    it('waits up to ten minutes for its own ship', () => {
      const resetIn = (ms) => [candidate('a', read(window(100, ms))), b];
      assert.equal(decide(resetIn(10 * MINUTE), FROM_A).until, NOW + 10 * MINUTE);
      check(resetIn(11 * MINUTE), FROM_A, 'On b: a has used 100% of its 5-hour quota');
    });

    it('never moves with on_limit: wait', () => {
      assert.equal(
        decide([candidate('a', SPENT), b], { ...FROM_A, rules: { on_limit: 'wait' } }).until,
        NOW + HOUR,
      );
    });
  });
});
