import assert from 'node:assert/strict';
import { formatClock } from '../../../src/core/format.ts';
import { bestStandingOf } from '../../../src/views/present/ship-look.ts';
import { totalsOf } from '../../../src/views/quota/totals.ts';

describe("the fleet's headroom", () => {
  const ship = { id: 'a', adapter: 'a', permissions: 'edit', slots: 1 } as const;
  const best = (...ships: object[]) => bestStandingOf(ships.map((facts) => ({ ...ship, ...facts })));
  const outUntil = (until: number) => ({ headroom: 0, out: { until, reason: 'Spent.' } });

  it('is that of the ship with most, among those that can work', () => {
    assert.equal(
      best({}, { headroom: 20 }, { headroom: 55 }, { headroom: 90, problem: 'Broken.' }),
      '55% left',
    );
  });

  it('is the first reset when all are out', () => {
    assert.equal(best(outUntil(9e6), outUntil(6e6)), `Out until ${formatClock(6e6)}`);
  });

  it('is unknown while only ships of unknown quota are left', () => {
    assert.equal(best(outUntil(6e6), {}), undefined);
  });
});

describe('token totals', () => {
  it('add up runs with and without a total, and keep cost only where it is reported', () => {
    const [monday, tuesday] = [4, 5].map((day) => new Date(2027, 0, day, 23, 30).getTime());
    const totals = totalsOf([
      { at: monday, mission: 'M1', ship: 'a', usage: { inputTokens: 10, outputTokens: 5, costUsd: 2 } },
      { at: tuesday, mission: 'M1', ship: 'b', usage: { totalTokens: 100 } },
      { at: tuesday, mission: 'M2', ship: 'c', usage: {} },
    ]);
    const rows = (grouping: keyof typeof totals) =>
      totals[grouping].map(({ name, usage }) => [name, usage.totalTokens, usage.costUsd]);
    assert.deepEqual(rows('Mission'), [['M1', 115, 2]]);
    assert.deepEqual(rows('Ship'), [
      ['b', 100, undefined],
      ['a', 15, 2],
    ]);
    assert.deepEqual(rows('Day'), [
      ['Tue Jan 05 2027', 100, undefined],
      ['Mon Jan 04 2027', 15, 2],
    ]);
  });
});
