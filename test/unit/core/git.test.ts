import assert from 'node:assert/strict';
import { withNewMarkers } from '../../../src/core/git/markers.ts';
import { whereCheckedOut } from '../../../src/core/git/refs.ts';
import { hasStagedChanges, operationUnderWay, withConflictBlocks } from '../../../src/core/git/status.ts';
import { objectionTo } from '../../../src/core/landing/inspect.ts';
import { Target } from '../../../src/core/landing/target.ts';
import { trailersIn } from '../../../src/core/landing/trailers.ts';
import { useScratch } from '../config/helpers.ts';

describe("git, with the user's settings", () => {
  const scratch = useScratch();
  const git = (...args) => scratch.git(...args).trim();
  const block = (size) => `${'<'.repeat(size)} ours\na\n${'='.repeat(size)}\nb\n${'>'.repeat(size)} theirs\n`;
  const isOlderThan = (version) =>
    git('--version').localeCompare(`git version ${version}`, 'en', { numeric: true }) < 0;
  beforeEach(() => {
    git('config', '--global', 'user.name', 'Test User');
    git('config', '--global', 'user.email', 'user@example.test');
  });

  function commit(files, message = 'Work') {
    scratch.write(files);
    git('add', '--all');
    git('commit', '--quiet', '--message', message);
    return git('rev-parse', 'HEAD');
  }

  it('shows new conflict markers in a file that has no diff, or longer markers, and no others', async () => {
    const attributes = 'lock -diff\n*.adoc conflict-marker-size=32\n';
    const base = commit({ '.gitattributes': attributes, fixture: block(7).repeat(2) });
    const files = {
      lock: block(7),
      'a é.adoc': block(32),
      'manual.adoc': block(7),
      heading: 'Heading\n=======\n',
    };
    const tip = commit({ ...files, fixture: block(7) });
    assert.deepEqual(await withNewMarkers(scratch.root, base, tip), ['a é.adoc', 'lock']);
    assert.deepEqual(await withConflictBlocks(scratch.root, Object.keys(files)), ['lock', 'a é.adoc']);
  });

  it('searches more files for markers than a command line holds', async () => {
    commit({ last: block(7) });
    const absent = Array.from({ length: 12_000 }, (_, index) => `${'folder/'.repeat(28)}${index}`);
    assert.deepEqual(await withConflictBlocks(scratch.root, [...absent, 'last']), ['last']);
  });

  it('does not take a branch for one that is below its name', async () => {
    commit({ a: '' });
    git('switch', '--quiet', '--create', 'fix/one');
    assert.equal(await whereCheckedOut(scratch.root, 'fix'), undefined);
    assert.match(await whereCheckedOut(scratch.root, 'fix/one'), /my repo$/);
  });

  it('moves the target to the very commit, whatever its mergeOptions', async () => {
    const [from, to] = [commit({ a: '' }), commit({ b: '' })];
    git('switch', '--quiet', '--create', 'a=b', from);
    git('config', 'branch.a=b.mergeOptions', '--strategy=ours');
    assert.equal(await new Target(scratch.root, 'a=b').move(from, to), 'done');
    assert.equal(git('rev-parse', 'HEAD'), to);
  });

  it('finds trailers in a log of another encoding', async () => {
    const trailer = 'Fleet-Mission: größe 0123456789ab';
    const tip = commit({ a: '' }, `Work\n\n${trailer}`);
    git('config', 'i18n.logOutputEncoding', 'ISO-8859-1');
    const location = { checkout: scratch.root, stateDir: `${scratch.root}/.git/fleet` };
    assert.deepEqual(await trailersIn(location, 'main', tip), { [trailer]: tip });
  });

  it('says when a branch shares no history with the target', async () => {
    const target = commit({ a: '' });
    git('switch', '--quiet', '--orphan', 'other');
    const tip = commit({ b: '' });
    const work = { base: tip, tip, whole: true, included: [], guarded: [] };
    assert.match(await objectionTo(scratch.root, target, work), /shares no history/);
  });

  it('shows a staged change that an external diff calls none', async () => {
    commit({ a: 'one\n' });
    scratch.write({ a: 'one \n' });
    git('add', 'a');
    git('config', 'diff.external', 'true');
    git('config', 'diff.trustExitCode', 'true');
    assert.equal(await hasStagedChanges(scratch.root), true);
  });

  it('shows a half-done revert where refs are kept in a reftable', async function () {
    if (isOlderThan('2.46')) this.skip();
    git('refs', 'migrate', '--ref-format=reftable');
    commit({ a: 'one\n' });
    commit({ a: 'two\n' });
    assert.equal(await operationUnderWay(scratch.root), undefined);
    git('revert', '--no-commit', 'HEAD');
    assert.equal(await operationUnderWay(scratch.root), 'revert');
  });
});
