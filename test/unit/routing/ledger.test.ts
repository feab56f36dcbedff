import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mock } from 'node:test';
import { forecast } from '../../../src/core/accounts/forecast.ts';
import { headroomOf } from '../../../src/core/accounts/headroom.ts';
import {
  nextLimit,
  nextReading,
  noteLimit,
  noteQuota,
  readEntry,
} from '../../../src/core/accounts/ledger.ts';
import { HOUR, MINUTE, NOW, read, snapshot, window } from './samples.ts';

const iso = (time: number) => new Date(time).toISOString();

/** Readings of one window, `step` apart, the last of them now. */
function series(percents: number[], step: number, resetsIn = 4 * HOUR) {
  return percents.reduce(
    (last, percent, index) =>
      nextReading(last, snapshot(window(percent, resetsIn)), NOW - (percents.length - 1 - index) * step),
    undefined,
  );
}

describe('a reading', () => {
  it('keeps percentages within bounds, and drops what is no number', () => {
    const { windows } = read(window(130), window(-5), window(NaN)).reading.quota;
    assert.deepEqual(windows, [window(100), window(0)]);
  });

  it("keeps another model's window until it resets", () => {
    const own = window(100, HOUR, { label: 'Weekly (big)', model: 'big' });
    const after = (ms) => nextReading(read(own).reading, snapshot(window(5)), NOW + ms).quota.windows;
    assert.deepEqual(after(MINUTE), [window(5), own]);
    assert.deepEqual(after(HOUR), [window(5)]);
  });

  it('keeps hours of history in bounded space, however often it is read', () => {
    const { history } = series(Array(5000).fill(1), 10_000);
    assert.equal(history.length, 96);
    assert.equal(history.at(-1)[0], NOW);
    assert.ok(NOW - history[0][0] > 4 * HOUR);
  });

  it('confirms no headroom without a window that was current', () => {
    for (const facts of [{}, read(), read(window(100, -HOUR))])
      assert.deepEqual(headroomOf(facts, 100, undefined, NOW), { gate: undefined });
  });
});

describe('a limit', () => {
  let home: string;
  beforeEach(() => {
    home = mkdtempSync(join(tmpdir(), 'fleet-ledger-'));
    mock.timers.enable({ apis: ['Date'], now: NOW });
  });
  afterEach(() => {
    mock.timers.reset();
    rmSync(home, { recursive: true });
  });

  function isOut(model?: string) {
    const facts = { reading: readEntry(home, 'reading', 'work'), limit: readEntry(home, 'limit', 'work') };
    return headroomOf(facts, 100, model, Date.now()).gate !== undefined;
  }

  function waits(resetAt: string | undefined, count: number) {
    let hit;
    return Array.from({ length: count }, () => {
      hit = nextLimit(hit, resetAt, hit?.until ?? NOW);
      return (hit.until - hit.at) / MINUTE;
    });
  }

  it('is tried again after waits that double, when its reset is missing or past', () => {
    assert.deepEqual(waits(undefined, 6), [15, 30, 60, 120, 240, 240]);
    assert.deepEqual(waits(iso(NOW - HOUR), 3), [0.5, 1, 2]);
  });

  it('keeps a known reset when a second run names none', () => {
    const known = nextLimit(undefined, iso(NOW + HOUR), NOW);
    assert.equal(nextLimit(known, undefined, NOW + 1).until, NOW + HOUR);
  });

  it('ends early when the meter that showed it drops', () => {
    noteQuota(home, 'work', snapshot(window(100)));
    noteLimit(home, 'work', iso(NOW + HOUR));
    noteQuota(home, 'work', snapshot(window(99)));
    assert.equal(isOut(), true, 'a reading from a run that was a step behind');
    mock.timers.tick(5 * MINUTE);
    noteQuota(home, 'work', snapshot(window(0)));
    assert.equal(isOut(), false);
  });

  it('outlasts a meter that never showed it', () => {
    noteLimit(home, 'work', iso(NOW + HOUR));
    mock.timers.tick(5 * MINUTE);
    noteQuota(home, 'work', snapshot(window(40)));
    assert.equal(isOut(), true);
  });

  it("binds only the run's model when a model's own window explains it", () => {
    noteQuota(home, 'work', snapshot(window(40), window(100, HOUR, { label: 'Weekly (big)', model: 'big' })));
    noteLimit(home, 'work', iso(NOW + HOUR));
    assert.deepEqual(['default', 'big-2', 'small'].map(isOut), [true, true, false]);
    noteLimit(home, 'work', iso(NOW + HOUR), 'small');
    assert.equal(isOut('medium'), true);
  });
});

describe('a forecast', () => {
  const outAt = (reading) => forecast(reading, reading.quota.windows[0], NOW);

  it('carries on the pace of the last hour, or since the last reset', () => {
    assert.equal(outAt(series([0, 40, 50, 60], 30 * MINUTE)), NOW + 2 * HOUR);
    assert.equal(outAt(series([90, 0, 10], 10 * MINUTE)), NOW + 90 * MINUTE);
  });

  it('is absent without a pace, or when the reset comes first', () => {
    for (const percents of [[50], [50, 50], [90, 100], [1, 2]])
      assert.equal(outAt(series(percents, 10 * MINUTE)), undefined);
  });
});
