import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { Alarm } from '../../../src/core/engine/alarm.ts';
import { HOUR, MINUTE, NOW } from './samples.ts';

describe('an alarm', () => {
  /** Timers and the wall clock move apart here, as they do on a machine that sleeps. */
  function withAlarm(test) {
    let now = NOW;
    const ring = mock.fn();
    const sleep = (ms) => (now += ms);
    const pass = (ms) => {
      for (let second = 0; second < ms / 1000; second++) {
        sleep(1000);
        mock.timers.tick(1000);
      }
      return ring.mock.callCount();
    };
    mock.timers.enable({ apis: ['setTimeout'] });
    mock.method(Date, 'now', () => now);
    try {
      test(new Alarm(ring), { pass, sleep });
    } finally {
      mock.reset();
    }
  }

  it('rings once, at its latest setting', () =>
    withAlarm((alarm, { pass }) => {
      alarm.set(NOW + MINUTE);
      alarm.set(NOW + HOUR);
      assert.deepEqual([pass(HOUR - 1000), pass(1000), pass(HOUR)], [0, 1, 1]);
    }));

  it('rings within twenty seconds of waking, when the machine slept through it', () =>
    withAlarm((alarm, { pass, sleep }) => {
      alarm.set(NOW + 5 * HOUR);
      sleep(8 * HOUR);
      assert.equal(pass(20_000), 1);
    }));
});
