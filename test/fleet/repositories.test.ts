import assert from 'node:assert/strict';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { TestFleet } from './harness.ts';
import { commands, mission, useShellRig, warningsOf } from './shell-rig.ts';

const WORK = mission('M1', 'echo work > work.txt');

describe('a real repository', () => {
  const rig = useShellRig();
  const configure = async (settings) => {
    for (const setting of Object.entries<string>(settings))
      await rig.sandbox.git(rig.sandbox.home, 'config', '--global', ...setting);
  };
  const run = (cwd, program, ...args) =>
    execa(program, args, { cwd, env: rig.sandbox.env, extendEnv: false });
  /** Takes M1 all the way, and checks that the checkout is clean and the worktree gone. */
  async function land(fleet) {
    await fleet.ok('run');
    const { worktree } = await fleet.mission('M1');
    await fleet.ok('merge');
    await rig.quiet();
    assert.equal(await fleet.git('status', '--porcelain'), '');
    assert.ok(!existsSync(worktree));
  }
  async function clone(origin, ...flags) {
    const folder = join(rig.sandbox.root, 'clone');
    await origin.git('clone', '--quiet', ...flags, `file://${origin.folder}`, folder);
    return new TestFleet(rig.sandbox, folder);
  }

  describe('with submodules', () => {
    async function withSubmodules(missions, ...names) {
      await configure({
        'protocol.file.allow': 'always',
        'submodule.recurse': 'true',
        'status.showUntrackedFiles': 'no',
      });
      const fleet = await rig.fleet({ missions });
      for (const name of names) {
        await rig.sandbox.createRepo({ 'tool.txt': `${name}\n` }, name);
        await fleet.git('submodule', '--quiet', 'add', `../${name}`, `vendor/${name}`);
      }
      await fleet.git('commit', '--quiet', '--message', 'Add submodules');
      return fleet;
    }

    it('fills them, warns of one that it cannot reach, and removes the clean worktree', async () => {
      const fleet = await withSubmodules(
        [mission('M1', 'cp vendor/tools/tool.txt seen.txt')],
        'private',
        'tools',
      );
      rmSync(join(rig.sandbox.root, 'private'), { recursive: true });
      const config = fleet.read('.git/config');
      await land(fleet);
      assert.equal(fleet.read('seen.txt'), 'tools\n');
      assert.match(
        (await warningsOf(fleet, 'M1')).join(),
        /^The submodule vendor\/private could not be filled: .*does not exist$/,
      );
      assert.equal(fleet.read('.git/config'), config);
    });

    it('keeps a worktree for a new file inside one', async () => {
      const fleet = await withSubmodules([mission('M1', 'touch work.txt vendor/tools/new.txt')], 'tools');
      await fleet.ok('run');
      const { worktree } = await fleet.mission('M1');
      await fleet.ok('discard', 'M1');
      await rig.quiet();
      assert.ok(existsSync(join(worktree, 'vendor/tools/new.txt')));
    });

    it("merges a submodule's new commit only once that is pushed", async () => {
      const fleet = await withSubmodules(
        [mission('M1', 'git -C vendor/tools commit -q --allow-empty -m Mine')],
        'tools',
      );
      await fleet.ok('run');
      assert.deepEqual(await warningsOf(fleet, 'M1'), [
        'Fleet does not commit or push the work inside a submodule: vendor/tools',
      ]);
      assert.match(await fleet.fails(1, 'merge'), /only its worktree has, in the submodule vendor\/tools/);
      const inside = join((await fleet.mission('M1')).worktree, 'vendor/tools');
      await rig.sandbox.git(inside, 'push', '--quiet', 'origin', 'HEAD:refs/heads/mine');
      const pushed = await rig.sandbox.git(inside, 'rev-parse', 'HEAD');
      await fleet.ok('merge');
      assert.equal(await fleet.git('rev-parse', 'main:vendor/tools'), pushed);
    });
  });

  it('sees edits although the user has git ignore the times of files', async () => {
    const fleet = await rig.fleet({ missions: [mission('M', 'echo new > README.md')] });
    await fleet.git('config', 'core.ignoreStat', 'true');
    await fleet.ok('run');
    assert.equal(await fleet.git('show', 'fleet/M:README.md'), 'new');
  });

  it('gives the agent the content of LFS files, and commits pointers', async () => {
    const origin = await rig.fleet({
      verify: 'grep -q large new.bin',
      missions: [mission('M1', 'cat old.bin old.bin > new.bin')],
    });
    await origin.git('lfs', 'install');
    await origin.commit({
      '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n',
      'old.bin': 'large\n',
    });
    const fleet = await clone(origin);
    await land(fleet);
    assert.equal(fleet.read('new.bin'), 'large\nlarge\n');
    assert.match(await fleet.git('show', 'main:new.bin'), /^version https:\/\/git-lfs/);
  });

  it('keeps a sparse checkout sparse, and deletes nothing outside it', async () => {
    const brief = mission(
      'M1',
      'test ! -e far/away.txt',
      'mkdir new',
      'echo work | tee near/by.txt > new/file.txt',
    );
    const fleet = await rig.fleet({ missions: [brief] }, { 'near/by.txt': '', 'far/away.txt': '' });
    await fleet.git('sparse-checkout', 'set', '--sparse-index', 'near', '.fleet');
    await land(fleet);
    assert.equal(
      await fleet.git('diff', '--name-status', 'main^', 'main'),
      'M\tnear/by.txt\nA\tnew/file.txt',
    );
    assert.ok(!existsSync(join(fleet.folder, 'far')));
  });

  it('works in a shallow, partial clone whose target moves', async () => {
    const origin = await rig.fleet({ verify: 'test -f work.txt', missions: [WORK] });
    await origin.commit({ 'second.txt': '' });
    await configure({ 'uploadpack.allowFilter': 'true' });
    const fleet = await clone(origin, '--depth=1', '--filter=blob:none');
    await fleet.ok('run');
    await fleet.commit({ 'third.txt': '' });
    await fleet.ok('merge');
    assert.equal(fleet.read('work.txt'), 'work\n');
    assert.equal(await fleet.git('rev-parse', '--is-shallow-repository'), 'true');
  });

  it('signs every commit that lands, and keeps the work while it cannot', async () => {
    const key = join(rig.sandbox.home, 'key');
    const signers = join(rig.sandbox.home, 'signers');
    const fleet = await rig.fleet(
      { missions: [WORK] },
      { '.gitignore': '.env\n', '.worktreeinclude': '.env\n' },
    );
    fleet.write({ '.env': 'A=1\n' });
    await configure({
      'commit.gpgSign': 'true',
      'gpg.format': 'ssh',
      'user.signingKey': key,
      'log.showSignature': 'true',
      'gpg.ssh.allowedSignersFile': signers,
    });
    assert.match(await fleet.fails(1, 'run'), /git commit failed: .*key/);

    await run(fleet.folder, 'ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', key);
    rig.sandbox.write(rig.sandbox.home, {
      signers: `user@example.test ${readFileSync(`${key}.pub`, 'utf8')}`,
    });
    await land(fleet);
    assert.equal(await fleet.git('log', '--no-show-signature', '--format=%G?', 'main^..main'), 'G\nG');
  });

  it('says what to set when git has no identity, and loses nothing', async () => {
    const fleet = await rig.fleet({ missions: [WORK] });
    const identity = readFileSync(join(rig.sandbox.home, '.gitconfig'));
    const setIdentity = (content = '[user]\nuseConfigOnly = true\n') =>
      rig.sandbox.write(rig.sandbox.home, { '.gitconfig': content });
    setIdentity();
    assert.match(await fleet.fails(1, 'run'), /Set user.name and user.email/);
    setIdentity(identity);
    await fleet.ok('run');
    setIdentity();
    assert.match(await fleet.fails(1, 'merge'), /Set user.name and user.email/);
    setIdentity(identity);
    await fleet.ok('merge');
    assert.equal(await fleet.git('log', '--format=%an', 'main^..main'), 'Test User\nTest User');
  });

  it('waits neither for a hook that prompts nor for what a hook leaves in the background', async () => {
    const fleet = await rig.fleet({ verify: { retries: 0 }, missions: [WORK] });
    const lingering = '#!/bin/sh\nsleep 600 &\n';
    fleet.write({
      '.git/hooks/post-checkout': lingering,
      '.git/hooks/post-commit': lingering,
      '.git/hooks/post-merge': lingering,
      '.git/hooks/pre-commit':
        '#!/bin/sh\nread answer || (read answer < /dev/tty) || { echo "fatal: no answer" >&2; exit 1; }\n',
    });
    assert.match(await fleet.fails(1, 'run'), /hook refused the commit: fatal: no answer/);
    rmSync(join(fleet.folder, '.git/hooks/pre-commit'));
    await fleet.ok('run');
    await fleet.ok('merge');
    assert.equal(fleet.read('work.txt'), 'work\n');
  });

  it('starts from a detached HEAD, and moves no branch that nobody named', async () => {
    const fleet = await rig.fleet({ missions: [WORK] });
    await fleet.git('switch', '--quiet', '--detach');
    await fleet.commit({ 'detached.txt': '' });
    const before = await fleet.git('rev-parse', 'HEAD', 'main');
    await fleet.ok('run');
    assert.equal(await fleet.git('diff', '--name-only', 'HEAD', 'fleet/M1'), 'work.txt');
    assert.match(await fleet.fails(1, 'merge'), /target_branch/);
    assert.equal(await fleet.git('rev-parse', 'HEAD', 'main'), before);
  });

  it('works in a linked worktree of a bare repository, apart from its siblings', async () => {
    const bare = await clone(await rig.fleet({ missions: [WORK] }), '--bare');
    const [one, other] = ['one', 'other'].map(
      (name) => new TestFleet(rig.sandbox, join(rig.sandbox.root, name)),
    );
    for (const { folder } of [one, other]) await bare.git('worktree', 'add', '--quiet', folder);
    await land(one);
    assert.equal(await bare.git('diff', '--name-only', 'main', 'one'), 'work.txt');
    assert.equal((await other.mission('M1')).state, 'idle');
  });

  it('takes spaces, quotes and other scripts in paths, under a very long home', async () => {
    const name = `-файл "一" *.txt`;
    rig.sandbox.env.FLEET_HOME = join(
      rig.sandbox.home,
      ...Array(4).fill("my very 'long' домашняя папка ".repeat(3).trim()),
    );
    const made = await rig.fleet(
      { verify: 'ls ./-*', missions: [mission('M1', `echo work > './${name}'`)] },
      {},
      'пакеты/my app',
    );
    const checkout = join(rig.sandbox.root, "Zoë's 项目 $HOME");
    renameSync(dirname(dirname(made.folder)), checkout);
    const fleet = new TestFleet(rig.sandbox, join(checkout, 'пакеты/my app'));
    await land(fleet);
    assert.equal(fleet.read(name), 'work\n');
  });

  it('keeps its guards whatever git is set to print', async () => {
    const fleet = await rig.fleet({
      missions: [mission('M1', `printf '<<<<<<< a\\n=======\\n>>>>>>> b\\n' > ключ.txt`)],
    });
    await configure({
      'color.ui': 'always',
      'diff.noprefix': 'true',
      'diff.relative': 'true',
      'merge.ff': 'only',
    });
    Object.assign(rig.sandbox.env, { GIT_GLOB_PATHSPECS: '1', LANGUAGE: 'de' });
    await fleet.ok('run');
    assert.match(await fleet.fails(1, 'merge'), /conflict markers, in ключ.txt\./);
  });

  it('links the packages of a pnpm workspace within each worktree', async () => {
    const pnpm = join(import.meta.dirname, '../rig/node_modules/.bin/pnpm');
    const config = {
      worktree: { setup: `'${pnpm}' install --frozen-lockfile --offline` },
      verify: `cd packages/app && node -e 'assert.equal(require("lib"), 2)'`,
      missions: [mission('M1', 'echo "module.exports = 2;" > packages/lib/index.js')],
    };
    const fleet = await rig.fleet(config, {
      '.gitignore': 'node_modules\n',
      'package.json': '{}',
      'pnpm-workspace.yaml': 'packages: [packages/*]\nupdateNotifier: false\n',
      'packages/app/package.json': JSON.stringify({ name: 'app', dependencies: { lib: 'workspace:*' } }),
      'packages/lib/package.json': JSON.stringify({ name: 'lib', version: '1.0.0' }),
      'packages/lib/index.js': 'module.exports = 1;\n',
    });
    await run(fleet.folder, pnpm, 'install', '--offline');
    await fleet.commit({ 'pnpm-lock.yaml': fleet.read('pnpm-lock.yaml') });
    await fleet.ok('run');
    await fleet.commit({ 'moved.txt': '' });
    await land(fleet);
    assert.equal(fleet.read('packages/app/node_modules/lib/index.js'), 'module.exports = 2;\n');
  });

  it('sets up a Python virtual environment at the path where it is used', async () => {
    const setup = 'python3 -m venv --without-pip .venv';
    const brief = mission(
      'M1',
      '. .venv/bin/activate',
      `python -c 'import sys; print(sys.prefix)' > prefix.txt`,
    );
    const fleet = await rig.fleet({
      worktree: { setup, spares: 1 },
      missions: [mission('M0', 'touch first.txt'), brief],
    });
    await fleet.ok('run', 'M0');
    await rig.quiet();
    await fleet.ok('run', 'M1');
    assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/M1'), 'prefix.txt');
    assert.equal(
      await fleet.git('show', 'fleet/M1:prefix.txt'),
      join((await fleet.mission('M1')).worktree, '.venv'),
    );
  });

  it('merges the target into a worktree whose lockfile setup has rewritten', async () => {
    const fleet = await rig.fleet(
      { worktree: { setup: 'echo installed >> deps.lock' }, missions: [WORK] },
      { 'deps.lock': '1\n' },
    );
    await fleet.ok('run');
    await fleet.commit({ 'deps.lock': '2\n' });
    await fleet.ok('update', 'M1');
    assert.equal(await fleet.git('show', 'fleet/M1:deps.lock'), '2');
    assert.equal(
      readFileSync(join((await fleet.mission('M1')).worktree, 'deps.lock'), 'utf8'),
      '2\ninstalled\n',
    );
  });
});

describe('a worktree that was meddled with', () => {
  const rig = useShellRig();
  const subjects = (fleet) => fleet.git('log', '--format=%s', 'main..fleet/M1');

  it("takes the work of an agent that switched branch onto the mission's own", async () => {
    const fleet = await rig.fleet({
      missions: [
        mission(
          'M1',
          'git switch -qc mine',
          'git commit -q --allow-empty -m One',
          'touch two.txt',
          'echo Two',
        ),
      ],
    });
    await fleet.ok('run');
    assert.equal(await subjects(fleet), 'Two\nOne');
  });

  it('is not done while the agent is on a branch that lacks its commits', async () => {
    const brief = mission(
      'M1',
      'touch one.txt',
      'git add .',
      'git commit -qm One',
      'git switch -qc mine HEAD^',
      'touch two.txt',
    );
    const fleet = await rig.fleet({ missions: [brief] });
    assert.match(await fleet.fails(1, 'run'), /left fleet\/M1 for mine/);
    await fleet.ok('resume', 'M1', commands('git switch -q fleet/M1', 'echo Two'));
    assert.equal(await subjects(fleet), 'Two\nOne');
  });

  it('is not done while a rebase is half done', async () => {
    const brief = mission(
      'M1',
      'touch one.txt',
      'git add .',
      'git commit -qm One',
      'git rebase -q --exec false HEAD^ || true',
    );
    const fleet = await rig.fleet({ missions: [brief] });
    assert.match(await fleet.fails(1, 'run'), /rebase is half done/);
    await fleet.ok('resume', 'M1', commands('git rebase --continue'));
    assert.equal(await subjects(fleet), 'One');
  });

  it('neither lands nor deletes a nested repository that the agent committed', async () => {
    const brief = mission(
      'M1',
      'git init -q inner',
      'git -C inner commit -q --allow-empty -m Inner',
      'git add .',
      'git commit -qm Outer',
    );
    const fleet = await rig.fleet({ missions: [brief] });
    await fleet.ok('run');
    const { worktree } = await fleet.mission('M1');
    assert.match(await fleet.fails(1, 'merge'), /only its worktree has, in the submodule inner/);
    await fleet.ok('discard', 'M1');
    await rig.quiet();
    assert.equal(await rig.sandbox.git(join(worktree, 'inner'), 'log', '--format=%s'), 'Inner');
  });

  it('commits to no other repository after the agent removed .git', async () => {
    const fleet = await rig.fleet({
      missions: [
        mission('M1', 'rm .git', 'touch a.txt', 'echo One'),
        mission('M2', 'rm .git', 'git init -q', 'touch b.txt'),
      ],
    });
    await rig.sandbox.git(rig.sandbox.home, 'init', '--quiet');
    assert.match(await fleet.fails(1, 'run'), /is cut off from the repository/);
    assert.equal(await subjects(fleet), 'One');
    assert.equal(await rig.sandbox.git(rig.sandbox.home, 'rev-list', '--all'), '');
    await fleet.fails(1, 'discard', 'M2');
    assert.ok(existsSync(join((await fleet.mission('M2')).worktree, 'b.txt')));
  });

  it('brings back a branch and a worktree that were both deleted, with only real commits on the branch', async () => {
    const brief = mission(
      'M1',
      'touch one.txt',
      'git add .',
      'git commit -qm One',
      'touch two.txt',
      'exit 1',
    );
    const fleet = await rig.fleet({ missions: [brief] });
    await fleet.fails(1, 'run');
    await fleet.git('worktree', 'remove', '--force', (await fleet.mission('M1')).worktree);
    await fleet.git('branch', '--delete', '--force', 'fleet/M1');
    await fleet.ok('resume', 'M1', commands('echo Two'));
    assert.equal(await subjects(fleet), 'Two\nOne');
    assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/M1'), 'one.txt\ntwo.txt');
  });
});
