import assert from 'node:assert/strict';
import { holdForSpares, takeStock, withoutWorktree } from '../../../src/core/engine/stock.ts';
import { emptyState } from '../../../src/core/state/events.ts';

const byName = (prefix, items) => new Map(items.map((item, index) => [`${prefix}${index}`, item]));
const stateOf = (pool, missions = []) => ({
  ...emptyState(),
  hasRun: true,
  pool: byName('w', pool),
  missions: byName('m', missions),
});
const READY = { state: 'ready' };
const QUEUED = { state: 'queued', work: {} };
const SETTINGS = {
  worktree: { spares: 1, setup: 'make', setup_inputs: ['Makefile'] },
  merge: { mode: 'auto' },
  verify: {},
};

describe('the stock of spares', () => {
  it('makes what is lacking, a few at a time, and none before a mission has run', () => {
    assert.equal(takeStock(stateOf([READY]), 4, 8).toMake, 3);
    assert.equal(takeStock(stateOf([{ state: 'preparing' }]), 4, 2).toMake, 1);
    assert.equal(takeStock({ ...stateOf([]), hasRun: false }, 4, 8).toMake, 0);
  });

  it('counts on a worktree that is being merged, but not on one whose merge is blocked', () => {
    const merging = (landing) => stateOf([], [{ state: 'done', worktree: 'own', landing }]);
    assert.equal(takeStock(merging({}), 1, 8).toMake, 0);
    assert.equal(takeStock(merging({ blocked: 'A conflict' }), 1, 8).toMake, 1);
  });

  it('keeps up to twice the spares while queued missions will take them', () => {
    const pool = [READY, READY, READY];
    assert.deepEqual(takeStock(stateOf(pool), 1, 8).surplus, ['w1', 'w2']);
    assert.deepEqual(takeStock(stateOf(pool, [QUEUED, QUEUED, QUEUED]), 1, 8).surplus, ['w2']);
    assert.equal(takeStock(stateOf([READY]), 1, 8).wantsRecycled, false);
    assert.equal(takeStock(stateOf([READY], [QUEUED]), 1, 8).wantsRecycled, true);
    assert.equal(takeStock(stateOf([], [QUEUED]), 0, 8).wantsRecycled, false);
  });

  it('waits for a spare only if it has the same setup, and not much longer than the last one took', () => {
    const spare = { state: 'preparing', job: {}, setup: 'make', since: 0 };
    const decide = ({ setup = 'make', depends = [], spareMs, now = 1 }) => {
      const state = { ...stateOf([spare], [{ ...QUEUED, mission: { depends } }]), spareMs };
      const placed = byName('m', [{ kind: 'place' }]);
      const { kind, until } = holdForSpares(
        placed,
        state,
        takeStock(state, 1, 8),
        { ...SETTINGS, worktree: { setup, setup_inputs: [] } },
        now,
      ).get('m0');
      return until ?? kind;
    };
    assert.deepEqual(
      [undefined, 1000, 20_000, 600_000].map((spareMs) => decide({ spareMs })),
      [60_000, 30_000, 60_000, 300_000],
    );
    assert.deepEqual([{ now: 60_000 }, { setup: 'other' }, { depends: ['A'] }].map(decide), [
      'place',
      'place',
      'place',
    ]);
  });

  it('waits for a worktree that is about to be recycled, for as long as a new one would take', () => {
    const finished = {
      state: 'done',
      worktree: 'own',
      landing: {},
      changedAt: 100,
      mission: { id: 'm0', depends: [] },
    };
    const decide = ({ record, settings, worktree, now = 200 }) => {
      const waiting = { ...QUEUED, mission: { id: 'm1', depends: ['m0'] } };
      const state = { ...stateOf([], [{ ...finished, ...record }, waiting, waiting]), spareMs: 4000 };
      const placed = new Map(['m1', 'm2'].map((id) => [id, { kind: 'place' }]));
      const own = { ...SETTINGS, ...settings, worktree: { ...SETTINGS.worktree, ...worktree } };
      const held = holdForSpares(placed, state, takeStock(state, 1, 8), own, now);
      return [...held.values()].map(({ kind, until }) => until ?? kind);
    };
    assert.deepEqual(decide({}), [4100, 'place']);
    for (const noGain of [
      { now: 4100 },
      { record: { landing: { blocked: 'A conflict' } } },
      { record: { mission: { ...finished.mission, verify: { command: 'slow' } } } },
      { record: { mission: { ...finished.mission, depends: ['m1'] } } },
      { settings: { verify: { command: 'slow' } } },
      { settings: { merge: { mode: 'pr' } } },
      { worktree: { spares: 0 } },
      { worktree: { teardown: 'make clean' } },
    ])
      assert.deepEqual(decide(noGain), ['place', 'place'], JSON.stringify(noGain));
  });

  it('gives the ready spares to the first missions that have no worktree', () => {
    const state = stateOf([READY], [{ ...QUEUED, worktree: 'own' }, QUEUED, QUEUED, QUEUED]);
    const decisions = byName(
      'm',
      ['place', 'place', 'wait', 'place'].map((kind) => ({ kind })),
    );
    assert.deepEqual(withoutWorktree(decisions, state, takeStock(state, 1, 8)), ['m3']);
  });
});
