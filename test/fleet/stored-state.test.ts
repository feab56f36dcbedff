import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { useRig } from './harness.ts';

/** What users have stored. Never change these files: add a folder for a new format, and a migration. */
const FIXTURE = join(import.meta.dirname, '../fixtures/format-1');
const read = (path: string) => readFileSync(join(FIXTURE, path), 'utf8');

describe('state stored in format 1', () => {
  const rig = useRig({ installed: [] });

  it('opens whole, and is only ever appended to', async () => {
    const fleet = await rig.fleet({}, { '.fleet/config.yml': read('config.yml') });
    cpSync(join(FIXTURE, 'state'), join(fleet.folder, '.git/fleet/root'), { recursive: true });

    const { missions } = await fleet.status();
    for (const [index, expected] of JSON.parse(read('missions.json')).entries()) {
      const { id, transcript } = missions[index];
      for (const field in expected)
        assert.deepEqual(missions[index][field], expected[field], `${id}: ${field}`);
      if (!expected.ship) continue;
      const lines = read(`state/transcripts/${basename(transcript)}`)
        .split('\n')
        .filter(Boolean);
      assert.deepEqual(
        await fleet.events(id),
        lines.map((line) => JSON.parse(line)),
      );
      await fleet.ok('logs', id);
    }
    assert.ok(fleet.read('.git/fleet/root/journal.jsonl').startsWith(read('state/journal.jsonl')));
  });
});
