import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { eventually, fail, say, shell, write } from '../rig/index.ts';
import { expectExit, SHIPS, TestFleet, useRig } from './harness.ts';

describe('the merge queue', () => {
  const rig = useRig();
  const ships = [{ ...SHIPS[0], slots: 3 }];

  /** A mission that writes one file. */
  function writing(id, path = `${id}.txt`, content = `${id}\n`, more = {}) {
    rig.model.script(`task <${id}>`, [write(path, content)]);
    return { id, brief: `task <${id}>`, ...more };
  }
  const states = async (fleet) => (await fleet.status()).missions.map(({ state }) => state).join();
  const texts = async (fleet, revision = 'main') =>
    (await fleet.files(revision)).filter((path) => path.endsWith('.txt')).join();
  const counted = (check = 'true') => `echo >> "$HOME/verified"; ${check}`;
  const verifyCount = () => readFileSync(join(rig.sandbox.home, 'verified'), 'utf8').length;

  it("lands a batch with one verify, prerequisites first, around the user's uncommitted work", async () => {
    const missions = [writing('B', 'B.txt', 'B\n', { depends: 'A' }), writing('A'), writing('C')];
    const fleet = await rig.fleet(
      { ships, verify: counted(), missions },
      { 'staged.md': '', 'edited.md': '' },
    );
    await fleet.ok('run');
    fleet.write({ 'staged.md': 'staged\n', 'edited.md': 'edited\n', 'new.md': 'new\n' });
    await fleet.git('add', 'staged.md');
    const { worktree } = await fleet.mission('C');
    rig.sandbox.write(worktree, { 'by-hand.txt': 'mine\n' });

    await fleet.ok('merge');
    assert.equal(await states(fleet), 'merged,merged,merged');
    assert.equal(verifyCount(), 4);
    assert.equal(await texts(fleet), 'A.txt,B.txt,C.txt,by-hand.txt');
    assert.equal(await fleet.git('status', '--porcelain'), ' M edited.md\nM  staged.md\n?? new.md');
    assert.match(await fleet.git('log', '--first-parent', '--format=%s', 'main'), /fleet\/B'[^]*fleet\/A'/);
    await eventually(() => !existsSync(worktree));
    assert.match(await fleet.ok('merge'), /Nothing to merge/);

    const clone = new TestFleet(rig.sandbox, join(rig.sandbox.root, 'clone'));
    await fleet.git('clone', '--quiet', '.', clone.folder);
    assert.equal(await states(clone), 'merged,merged,merged');
  });

  it('does not verify a tree again that has passed, and moves a target that is checked out nowhere', async () => {
    const fleet = await rig.fleet({ verify: counted(), missions: [writing('A')] });
    await fleet.ok('run');
    await fleet.git('switch', '--quiet', '--create', 'elsewhere');
    fleet.configure({ verify: counted() });
    assert.match(await fleet.ok('merge', 'A', '--squash'), /A +merged/);
    assert.equal(verifyCount(), 1);
    assert.deepEqual([await texts(fleet), await texts(fleet, 'HEAD')], ['A.txt', '']);
    assert.equal(await fleet.git('rev-list', '--count', 'main'), '2');
  });

  it('overwrites no untracked or ignored file, names it, and lands the rest', async () => {
    rig.model.script('force it', [shell('sh force.sh')]);
    const missions = [writing('A'), { id: 'I', brief: 'force it' }, writing('C')];
    const files = { '.gitignore': '*.local\n', 'force.sh': 'echo theirs > my.local; echo > .gitignore' };
    const fleet = await rig.fleet({ ships, allow: ['sh *'], missions }, files);
    await fleet.ok('run');
    fleet.write({ 'A.txt': 'mine\n', 'my.local': 'mine\n' });
    assert.match(await fleet.fails(1, 'merge'), /not committed: A\.txt[^]*not committed: my\.local/);
    assert.equal(await states(fleet), 'done,done,merged');
    assert.equal(fleet.read('A.txt') + fleet.read('my.local'), 'mine\nmine\n');
    rmSync(join(fleet.folder, 'A.txt'));
    await fleet.ok('merge', 'A');
  });

  it("names the user's uncommitted file before any verify, among few files or many", async () => {
    rig.model.script('make many', [shell('sh many.sh')]);
    const missions = [writing('few', '[a].txt'), { id: 'many', brief: 'make many' }];
    const files = { 'many.sh': 'for n in $(seq 200); do echo > $n.txt; done' };
    const fleet = await rig.fleet({ ships, allow: ['sh *'], verify: counted(), missions }, files);
    await fleet.ok('run');
    await fleet.commit({ 'later.md': '' });
    fleet.write({ '[a].txt': 'mine\n', '150.txt': 'mine\n' });
    assert.match(await fleet.fails(1, 'merge', 'few'), /not committed: \[a\]\.txt/);
    assert.match(await fleet.fails(1, 'merge', 'many'), /not committed: 150\.txt/);
    assert.equal(verifyCount(), 2);
  });

  for (const when of ['before the merge', 'while verify runs']) {
    it(`keeps a file that was staged ${when}, in a folder whose place a mission takes`, async () => {
      const stage = 'cd "$(git rev-parse --git-common-dir)/.."; mkdir -p t; echo mine > t/mine; git add t';
      const fleet = await rig.fleet({ ships, missions: [writing('A', 't')] });
      await fleet.ok('run');
      if (when === 'before the merge')
        await execa({ cwd: fleet.folder, env: rig.sandbox.env, extendEnv: false })`sh -ec ${stage}`;
      else fleet.configure({ ships, verify: stage, missions: [writing('A', 't')] });
      assert.match(await fleet.fails(1, 'merge'), /not committed: t\/mine/);
      assert.equal(fleet.read('t/mine'), 'mine\n');
    });
  }

  it('never lands both of two missions that break together, until the agent has mended one', async () => {
    rig.model.script('failed with exit code', [write('peace.txt', '')]);
    const verify = 'test ! -f A.txt -o ! -f B.txt -o -f peace.txt';
    const fleet = await rig.fleet({ ships, verify, missions: [writing('A'), writing('B'), writing('C')] });
    await fleet.ok('run');
    assert.match(await fleet.fails(1, 'merge'), /On top of main, verify .* failed/);
    assert.equal(await texts(fleet), 'A.txt,C.txt');
    await fleet.ok('update', 'B');
    await fleet.ok('merge');
    assert.equal(await texts(fleet), 'A.txt,B.txt,C.txt,peace.txt');
  });

  it('verifies again when the target moves meanwhile', async () => {
    const verify = counted('while [ -f "$HOME/hold" ]; do sleep 0.1; done');
    const fleet = await rig.fleet({
      ships,
      verify,
      merge: { method: 'squash' },
      missions: [writing('A'), writing('B')],
    });
    await fleet.ok('run');
    rig.sandbox.write(rig.sandbox.home, { hold: '' });
    const merging = fleet.start('merge');
    await eventually(() => verifyCount() === 3);
    assert.equal((await fleet.mission('A')).landing, 'verifying');
    await fleet.commit({ 'mine.txt': '' });
    rmSync(join(rig.sandbox.home, 'hold'));
    await expectExit(0, merging);
    assert.deepEqual([await texts(fleet), verifyCount()], ['A.txt,B.txt,mine.txt', 4]);
  });

  it('leaves the queue when it is resumed in the middle of its merge', async () => {
    rig.model.script('one more', [write('more.txt', '')]);
    const verify = 'if [ -f mine.txt ]; then sleep 600; fi';
    const fleet = await rig.fleet({ verify, missions: [writing('A')] });
    await fleet.ok('run');
    await fleet.commit({ 'mine.txt': '' });
    const merging = fleet.start('merge');
    await fleet.until('A', { landing: 'verifying' });
    await fleet.ok('resume', 'A', 'one more');
    await expectExit(1, merging);
    assert.deepEqual([await states(fleet), await texts(fleet)], ['done', 'mine.txt']);
  });

  it('warns of a conflict early, and has the agent resolve it without markers', async () => {
    rig.model.script('stopped at conflicts', ({ userText }) =>
      userText.split('stopped at conflicts').length > 2 ? [shell('echo both > same.txt')] : [],
    );
    const fleet = await rig.fleet({ ships, missions: [writing('A', 'same.txt'), writing('B', 'same.txt')] });
    await fleet.ok('run');
    const { warnings, clashes } = await fleet.mission('A');
    assert.deepEqual(warnings, ['It conflicts with B in same.txt.']);
    assert.deepEqual(clashes, warnings);
    await fleet.ok('merge');
    assert.equal(fleet.read('same.txt'), 'both\n');
  });

  it('lets the user resolve a conflict by hand, with no turn of the agent', async () => {
    const fleet = await rig.fleet({ missions: [writing('A', 'same.txt')] });
    await fleet.ok('run');
    await fleet.commit({ 'same.txt': 'mine\n' });
    const turns = rig.model.requests.length;
    await fleet.fails(1, 'update', 'A', '--by-hand');
    const { worktree } = await fleet.until('A', { state: 'stopped', conflicts: ['same.txt'] });
    rig.sandbox.write(worktree, { 'same.txt': 'resolved\n' });
    await fleet.ok('resume', 'A');
    await fleet.ok('merge');
    assert.deepEqual([fleet.read('same.txt'), rig.model.requests.length], ['resolved\n', turns]);
  });

  for (const [fate, expected] of [
    ['squashed', 'A.txt'],
    ['revised', 'A.txt,revision.txt'],
  ]) {
    it(`merges a dependant cleanly after its prerequisite was ${fate}`, async () => {
      rig.model.script('build on it', [shell('echo B >> A.txt')]);
      rig.model.script('revise', [write('revision.txt', '')]);
      const fleet = await rig.fleet({
        missions: [writing('A'), { id: 'B', brief: 'build on it', depends: 'A' }],
      });
      await fleet.ok('run');
      if (fate === 'revised') await fleet.ok('resume', 'A', 'revise');
      await fleet.ok('merge', 'A', '--squash');
      const turns = rig.model.requests.length;
      await fleet.ok('merge', 'B');
      assert.deepEqual(
        [await texts(fleet), fleet.read('A.txt'), rig.model.requests.length],
        [expected, 'A\nB\n', turns],
      );
    });
  }

  it("lands none of a discarded prerequisite's work, and can undo the discard", async () => {
    const fleet = await rig.fleet({ missions: [writing('A'), writing('B', 'B.txt', '', { depends: 'A' })] });
    await fleet.ok('run');
    assert.match(await fleet.fails(1, 'update', 'B'), /builds on A, which the target does not hold yet/);
    await fleet.ok('discard', 'A');
    await fleet.ok('merge', 'B');
    assert.deepEqual([await texts(fleet), await states(fleet)], ['B.txt', 'idle,merged']);
    await fleet.ok('discard', 'A', '--undo');
    await fleet.ok('merge', 'A');
    assert.equal(await texts(fleet), 'A.txt,B.txt');
  });

  it('keeps a file that appeared during verify, and squashes under the summary of the work itself', async () => {
    rig.model.script('feature', [write('bad.txt', ''), say('Add the feature')]);
    rig.model.script('failed with exit code', [shell('mv bad.txt good.txt'), say('Fix a lint error')]);
    const verify = 'echo mine > meanwhile.md; test ! -f bad.txt';
    const fleet = await rig.fleet({ verify, allow: ['mv *'], missions: [{ id: 'A', brief: 'feature' }] });
    assert.match(await fleet.ok('run', '--unattended'), /appeared while verify ran: meanwhile\.md/);
    const { worktree } = await fleet.mission('A');
    await fleet.ok('merge', '--squash');
    await eventually(() => !existsSync(worktree));
    assert.equal(await fleet.git('log', '-1', '--format=%s'), 'Add the feature');
    const saved = await fleet.git('for-each-ref', '--format=%(refname)', 'refs/fleet/saved');
    assert.equal(await fleet.git('show', `${saved}:meanwhile.md`), 'mine');
  });

  it('runs setup again before verify when the agent has changed its inputs', async () => {
    const worktree = { setup: 'cp deps.txt installed', setup_inputs: ['deps.txt'] };
    rig.model.script('add one', [shell('echo two >> deps.txt')]);
    const config = { worktree, verify: 'cmp deps.txt installed', missions: [{ id: 'A', brief: 'add one' }] };
    await (await rig.fleet(config, { 'deps.txt': 'one\n', '.gitignore': 'installed\n' })).ok('run');
  });

  it('does not pass off unfinished work as done by updating it', async () => {
    rig.model.script('go further', [write('half.txt', ''), fail('auth')]);
    const fleet = await rig.fleet({ missions: [writing('A')] });
    await fleet.ok('run');
    await fleet.fails(1, 'resume', 'A', 'go further');
    assert.match(await fleet.fails(1, 'update', 'A'), /no finished work/);
  });

  it('notices a merge or a squash that the user made with git', async () => {
    const fleet = await rig.fleet({ ships, missions: [writing('A'), writing('B'), writing('C')] });
    await fleet.ok('run');
    await fleet.git('merge', '--quiet', 'fleet/A');
    await fleet.git('merge', '--quiet', '--squash', 'fleet/B');
    await fleet.git('commit', '--quiet', '--no-edit');
    assert.equal(await states(fleet), 'merged,merged,done');
  });

  it('says why when the target is in mid-rebase or gone, and keeps the work', async () => {
    const fleet = await rig.fleet({ missions: [writing('A')] });
    await fleet.commit({ 'x.md': '' });
    await fleet.ok('run');
    await assert.rejects(fleet.git('rebase', '--exec', 'false', 'HEAD~1'));
    assert.match(await fleet.fails(1, 'merge'), /A rebase of main is under way/);
    await fleet.git('rebase', '--abort');
    await fleet.git('branch', '--move', 'trunk');
    assert.match(await fleet.fails(1, 'merge'), /target branch main does not exist/);
    assert.deepEqual([await states(fleet), await texts(fleet, 'fleet/A')], ['done', 'A.txt']);
  });

  it('leaves to a person a change to the config or to what agents run at start', async () => {
    const missions = [
      writing('config', '.fleet/notes.md'),
      writing('hook', '.claude/settings.json', '{}'),
      writing('plain'),
    ];
    const fleet = await rig.fleet({ ships: [{ ...SHIPS[1], slots: 3 }], merge: { mode: 'auto' }, missions });
    assert.match(await fleet.fails(1, 'run'), /Only a person may merge a change to \.claude\/settings\.json/);
    assert.equal(await states(fleet), 'done,done,merged');
    await fleet.ok('merge');
  });

  it('never lands a copied file that the agent committed', async () => {
    rig.model.script('leak', [shell('sh leak.sh')]);
    const files = {
      '.gitignore': '.env\n',
      '.worktreeinclude': '.env\n',
      'leak.sh': 'git add -f .env; git commit -m one; git rm --cached .env; git commit -m two; touch a.txt',
    };
    const fleet = await rig.fleet({ allow: ['sh *'], missions: [{ id: 'A', brief: 'leak' }] }, files);
    fleet.write({ '.env': 'KEY=1\n' });
    await fleet.ok('run');
    assert.match(await fleet.fails(1, 'merge'), /copied in: \.env/);
  });

  it('keeps the target sound through twenty missions in auto mode while the user works', async function () {
    this.timeout(400_000);
    rig.model.script('stopped at conflicts', ({ userText }) => [
      shell(`echo both > ${/conflicts in: (\S+)\./.exec(userText)[1]}`),
    ]);
    const missions = [
      ...['one', 'two'].flatMap((file) => [
        writing(`${file}-a`, `${file}.txt`),
        writing(`${file}-b`, `${file}.txt`),
      ]),
      writing('fire'),
      writing('ice'),
      ...Array.from({ length: 14 }, (_, index) => writing(`plain-${index}`)),
    ];
    const check = '#!/bin/sh\ntest ! -f fire.txt -o ! -f ice.txt && ! grep -q "^<<<<<<<" -- *.txt\n';
    const config = {
      ships: [{ ...SHIPS[0], slots: 6 }],
      verify: { command: './check.sh', retries: 1 },
      merge: { mode: 'auto' },
      missions,
    };
    const fleet = await rig.fleet(config, { 'check.sh': check, 'draft.txt': '' });
    fleet.write({ 'draft.txt': 'uncommitted\n', 'scratch.md': 'untracked\n' });

    const running = fleet.start('run');
    const mine = ['mine-1.md', 'mine-2.md', 'mine-3.md'];
    for (const [index, name] of mine.entries()) {
      await eventually(async () => (await fleet.files('main')).length > 5 + 4 * index);
      await eventually(() => fleet.commit({ [name]: name }).then(() => true));
    }
    await expectExit(1, running);

    const unmerged = (await fleet.status()).missions.filter(({ state }) => state !== 'merged');
    assert.match(unmerged.map(({ id, state }) => `${id} ${state}`).join(), /^(fire|ice) failed$/);
    assert.equal(fleet.read('one.txt') + fleet.read('two.txt'), 'both\nboth\n');
    assert.deepEqual(
      (await fleet.files('main')).filter((path) => path.startsWith('mine')),
      mine,
    );
    assert.equal(await fleet.git('status', '--porcelain'), ' M draft.txt\n?? scratch.md');
    assert.equal(fleet.read('draft.txt'), 'uncommitted\n');

    const bench = join(rig.sandbox.root, 'bench');
    await fleet.git('worktree', 'add', '--quiet', '--detach', bench);
    for (const commit of (await fleet.git('reflog', '--format=%H', 'main')).split('\n')) {
      await rig.sandbox.git(bench, 'checkout', '--quiet', commit);
      await rig.sandbox.git(bench, '-c', 'alias.check=!./check.sh', 'check');
    }
  });
});
