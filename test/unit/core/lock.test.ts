import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { acquireOneOf, contend } from '../../../src/core/ipc/lock.ts';
import { closed, newSocketPath } from '../../../src/core/ipc/socket.ts';
import { useScratch } from './scratch.ts';

describe('locks', () => {
  const scratch = useScratch();

  it('go to one of many contenders, and tell the rest when they come free', async () => {
    const home = scratch();
    const contests = await Promise.all(Array.from({ length: 20 }, () => contend(join(home, 'lock'), home)));
    const winners = contests.filter(({ lock }) => lock);
    assert.equal(winners.length, 1);
    winners[0].lock.release();
    await Promise.all(contests.flatMap(({ holder }) => (holder ? closed(holder.resume()) : [])));
    const { lock } = await contend(join(home, 'lock'), home);
    assert.ok(lock);
    lock.release();
  });

  it('let no more than their count in at once', async () => {
    const home = scratch();
    let inside = 0;
    let most = 0;
    const visit = async () => {
      const lock = await acquireOneOf(join(home, 'pool'), home, 2, () => {});
      most = Math.max(most, ++inside);
      for (let turn = 0; turn < 200; turn++) await breathe();
      inside--;
      lock.release();
    };
    await Promise.all(Array.from({ length: 10 }, visit));
    assert.equal(most, 2);
  });

  it('keep their sockets short and private, however long the home is', function () {
    if (process.platform === 'win32') this.skip();
    const path = newSocketPath(join(scratch(), 'long'.repeat(40)));
    assert.ok(Buffer.byteLength(path) <= 103);
    assert.equal(statSync(dirname(path)).mode & 0o077, 0);
  });
});
