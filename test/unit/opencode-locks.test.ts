import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { expireDeadLocks } from '../../src/adapters/acp/agents/opencode-locks.ts';

describe("OpenCode's locks", () => {
  let folder;
  before(() => (folder = mkdtempSync(join(tmpdir(), 'locks-'))));
  after(() => rmSync(folder, { recursive: true }));

  it('expire only when their owner is known to have ended', async () => {
    const { pid } = spawnSync(process.execPath, ['--version']);
    const owners = {
      unfinished: '',
      ended: JSON.stringify({ pid, hostname: hostname() }),
      running: JSON.stringify({ pid: process.pid, hostname: hostname() }),
      elsewhere: JSON.stringify({ pid, hostname: `not-${hostname()}` }),
    };
    for (const [name, owner] of Object.entries(owners)) {
      mkdirSync(join(folder, name));
      writeFileSync(join(folder, name, 'meta.json'), owner);
      writeFileSync(join(folder, name, 'heartbeat'), '');
    }
    await expireDeadLocks(folder);

    const isExpired = (name) => statSync(join(folder, name, 'heartbeat')).mtimeMs === 0;
    assert.deepEqual(Object.keys(owners).filter(isExpired), ['ended']);
  });
});
