import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { widenPath } from '../../../src/core/process/login-path.ts';
import { useScratch } from './scratch.ts';

describe('widenPath', () => {
  const newFolder = useScratch();
  const original = { ...process.env };
  afterEach(() => {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, original);
  });

  function withProfile(profile: string, shell = '/bin/bash') {
    const folder = newFolder();
    writeFileSync(join(folder, '.bash_profile'), profile);
    Object.assign(process.env, { HOME: folder, SHELL: shell, PATH: '/usr/bin:/bin' });
  }

  it('adds what a profile adds, whatever it prints, but no relative folder', async () => {
    withProfile('printf "Welcome!\\nPATH=/wrong"; trap "echo Bye" EXIT; PATH="/opt/my agents:.:/usr/bin"');
    assert.equal(await widenPath(60_000), '/usr/bin:/bin:/opt/my agents');
    assert.equal(process.env.PATH, '/usr/bin:/bin:/opt/my agents');
  });

  it('keeps the PATH when the profile hangs or the shell is missing', async () => {
    withProfile('PATH=/opt/late:$PATH; sleep 600');
    assert.equal(await widenPath(200), '/usr/bin:/bin');
    withProfile('', '/no/such/shell');
    assert.equal(await widenPath(), '/usr/bin:/bin');
  });
});
