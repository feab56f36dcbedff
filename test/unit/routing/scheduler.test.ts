import assert from 'node:assert/strict';
import { explain } from '../../../src/core/routing/explain.ts';
import { schedule } from '../../../src/core/routing/scheduler.ts';
import { candidate, METERED, MINUTE, NOW, read, record, situation, window } from './samples.ts';

const running = (id) => record(id, {}, { state: 'running', ship: 'a' });
const reasons = (...parts: Parameters<typeof situation>) =>
  [...schedule(situation(...parts)).values()].map(({ reason }) => reason);
const PLACED = 'On a: it is the only ship that can start it now';
const NO_SLOT = 'Waits for a free slot on a';

describe('the scheduler', () => {
  it('fills slots in the order of the queue, past a mission that has to wait', () => {
    const ships = [candidate('a', {}, { slots: 2 })];
    const records = [running('A'), record('B', { depends: ['A'] }), record('C'), record('D')];
    assert.deepEqual(reasons(ships, records), ['Waits for A', PLACED, NO_SLOT]);
  });

  it('lends the slot of a mission that waits for the user, up to twice the slots', () => {
    const awaitingUser = new Set(['A', 'B']);
    assert.deepEqual(reasons([candidate('a')], [running('A'), record('C')], { awaitingUser }), [PLACED]);
    assert.deepEqual(reasons([candidate('a')], [running('A'), running('B'), record('C')], { awaitingUser }), [
      NO_SLOT,
    ]);
  });

  it('blocks all that depend on a mission that will not finish', () => {
    const records = [
      record('C', { depends: ['B'] }),
      record('B', { depends: ['A'] }),
      record('A', {}, { state: 'failed' }),
      record('D', { depends: ['gone'] }),
    ];
    assert.deepEqual(reasons([candidate('a')], records), [
      'Waits for A, which failed',
      'Waits for A, which failed',
      'Waits for gone, which was discarded',
    ]);
  });

  it('holds a mission back until its retry', () => {
    const records = [record('A', {}, { retryAt: NOW + MINUTE, reason: 'Overloaded.' })];
    assert.deepEqual(reasons([candidate('a')], records), ['Tries again at 12:01. Overloaded.']);
    assert.deepEqual(reasons([candidate('a')], records, { now: NOW + MINUTE }), [PLACED]);
  });
});

describe('an explanation', () => {
  it('says where a mission goes in its turn, and how each ship stands', () => {
    const ships = [
      candidate('a', read(window(25))),
      candidate('spent', read(window(100))),
      candidate('paid', METERED),
    ];
    assert.deepEqual(explain(situation(ships, [running('A')]), [record('B')]), [
      {
        id: 'B',
        ship: 'a',
        model: undefined,
        reason: `${NO_SLOT}. Then: ${PLACED}`,
        ships: [
          { id: 'a', verdict: 'can take it, with 75% of its quota left' },
          { id: 'spent', verdict: 'has used 100% of its 5-hour quota; it resets at 13:00' },
          { id: 'paid', verdict: 'is metered, and policy.use_metered is off' },
        ],
      },
    ]);
  });
});
