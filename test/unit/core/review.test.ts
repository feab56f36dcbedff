import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../../../src/core/git/git.ts';
import { changedFiles, changedSince, readBlob } from '../../../src/core/review/changes.ts';
import { AS_FLEET } from '../../../src/core/worktrees/snapshots.ts';
import { useScratch } from './scratch.ts';

describe("a mission's change", () => {
  const scratch = useScratch();
  const env = { ...AS_FLEET, GIT_CONFIG_GLOBAL: '/dev/null' };
  let repo: string;
  beforeEach(() => git((repo = scratch()), ['init'], { env }));

  /** `null` deletes a file. */
  async function commit(files: Record<string, string | null>): Promise<string> {
    for (const [path, content] of Object.entries(files)) {
      if (content === null) rmSync(join(repo, path));
      else writeFileSync(join(repo, path), content);
    }
    await git(repo, ['add', '--all'], { env });
    await git(repo, ['commit', '--message', 'Work'], { env });
    return git(repo, ['rev-parse', 'HEAD']);
  }

  it('lists each kind of change with its own counts, whatever the names', async () => {
    const long = 'a\nb\nc\nd\ne\nf\ng\nh\n';
    const base = await commit({ ':a': long, gone: 'x\ny\n', 'z é': 'one\n' });
    const tree = await commit({ ':a': null, ':b': `${long}i\n`, gone: null, image: '\0', 'z é': 'two\n' });
    const files = await changedFiles(repo, { base, tree });
    assert.deepEqual(
      files.map(({ status, oldPath, path, lines }) => [status, oldPath, path, lines]),
      [
        ['renamed', ':a', ':b', { added: 1, removed: 0 }],
        ['deleted', 'gone', 'gone', { added: 0, removed: 2 }],
        ['added', 'image', 'image', undefined],
        ['modified', 'z é', 'z é', { added: 1, removed: 1 }],
      ],
    );
  });

  it('reads a file with the ending that it has', async () => {
    const base = await commit({ a: 'ends\n\n', b: '' });
    const files = await changedFiles(repo, { base, tree: await commit({ a: 'does not', b: '\n' }) });
    const texts = files.flatMap(({ before, after }) => [readBlob(repo, before!), readBlob(repo, after!)]);
    assert.deepEqual(await Promise.all(texts), ['ends\n\n', 'does not', '', '\n']);
  });

  it('counts as new what the mission added or took back, and not what the target brought', async () => {
    const start = await commit({ theirs: '1' });
    const earlier = { base: start, tree: await commit({ kept: 'k', regretted: 'r' }) };
    const base = await commit({ kept: null, regretted: null, theirs: '2' });
    const now = { base, tree: await commit({ kept: 'k', more: 'm' }) };
    assert.deepEqual(
      (await changedSince(repo, earlier, now)).map(({ path }) => path),
      ['more', 'regretted'],
    );
  });
});
