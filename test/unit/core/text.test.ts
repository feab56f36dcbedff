import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { inert, Output } from '../../../src/cli/output.ts';
import { missionTable } from '../../../src/cli/table.ts';
import { safeName } from '../../../src/core/files.ts';
import { describeToolCall } from '../../../src/core/format.ts';
import { commitMessage } from '../../../src/core/runner/commit.ts';
import { SEEDED } from './scratch.ts';

const awkward = fc
  .array(
    fc.oneof(
      fc.constantFrom('.', '..', '/', '-', '.lock', '@{', '\\', ' ', '\x1b', '\x9b', '\r'),
      fc.string({ unit: 'binary', maxLength: 30 }),
    ),
  )
  .map((parts) => parts.join(''));

describe('text from users and agents', () => {
  it('becomes one segment of a name that git takes', () => {
    const property = fc.property(awkward, (text) => {
      const name = safeName(text);
      assert.doesNotMatch(name, /^-|[\\/]/);
      assert.equal(spawnSync('git', ['check-ref-format', `refs/heads/fleet/${name}`]).status, 0, name);
    });
    fc.assert(property, SEEDED);
  });

  it('reaches a terminal without control characters', () => {
    fc.assert(
      fc.property(awkward, (text) => !/\p{Cc}/u.test(inert(text).replace(/[\n\t]/g, ''))),
      SEEDED,
    );
    assert.equal(inert('\x1b[31mred\x1b[0m\r\n'), 'red\n');
  });

  it("names a tool's files without the mission's own folder, and those of a neighbour with theirs", () => {
    const call = { name: 'Edit', detail: '/w/1/shop/src/a.ts, /w/1/shop-2/b.ts, /w/2/shop/c.ts' };
    assert.equal(describeToolCall(call, '/w/1/shop'), 'Edit src/a.ts, /w/1/shop-2/b.ts, /w/2/shop/c.ts');
    assert.equal(describeToolCall({ name: 'Read', detail: 'C:\\w\\a.ts' }, 'C:\\w'), 'Read a.ts');
  });

  it("is cut to a terminal's width, except for why a mission failed", () => {
    const output = Object.create(new Output(), { stream: { value: { columns: 40 } } });
    const words = 'word '.repeat(15).trim();
    const missions = [
      { id: 'a', state: 'idle', brief: words },
      { id: 'b', state: 'failed', reason: words },
    ];
    const [idle, failed] = missionTable(output, missions);
    assert.ok(idle.length <= 40, idle);
    assert.ok(failed.endsWith(words), failed);
    assert.ok(missionTable(output, missions, { isRedrawn: true }).every((line) => line.length <= 40));
  });

  const mission = { id: 'M1', brief: 'Add a limiter' };
  const long = 'word '.repeat(20).trim();
  for (const [lastWords, subject, body] of [
    ['Add it\n\nBecause.', 'Add it', 'Because.'],
    ['## **Add it**', 'Add it'],
    ['', 'Add a limiter'],
    [long, `${long.slice(0, 71)}…`, long],
  ]) {
    it(`makes a commit message of ${JSON.stringify(lastWords.slice(0, 20))}`, () => {
      const parts = commitMessage(mission, lastWords).split('\n\n');
      assert.match(parts.pop(), /^Fleet-Mission: M1 [0-9a-f]{12}$/);
      assert.deepEqual(parts, body ? [subject, body] : [subject]);
    });
  }
});
