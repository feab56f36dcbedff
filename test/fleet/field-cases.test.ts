import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { eventually } from '../rig/index.ts';
import { commands, mission, useShellRig, warningsOf } from './shell-rig.ts';

describe('faults known from similar tools', () => {
  const rig = useShellRig();
  const inHome = (name) => join(rig.sandbox.home, name);
  const readHome = (name) => readFileSync(inHome(name), 'utf8');
  const HANG = ['touch "$HOME/hanging"', 'sleep 600'];
  const hanging = () => eventually(() => existsSync(inHome('hanging')));

  describe('ignored files', () => {
    const IGNORED = {
      '.env': 'A=1\n',
      'apps/web/.env.local': 'B=2\n',
      'node_modules/dep/.env': '',
      'local/keys/dev.pem': '',
    };
    async function withList(list, ...lines) {
      const files = {
        '.gitignore': '.env*\nnode_modules\nlocal/\n',
        ...(list && { '.worktreeinclude': list }),
      };
      const fleet = await rig.fleet({ missions: [mission('M1', ...lines, 'touch work.txt')] }, files);
      fleet.write(IGNORED);
      return fleet;
    }

    it('copies those that are listed before setup, and enters an ignored folder only by name', async () => {
      const fleet = await withList('\ufeff.env*\r\n# keys\r\nlocal/**/*.pem\r\n');
      const setup = 'test -f .env -a -f apps/web/.env.local';
      fleet.configure({
        ships: [rig.ship()],
        worktree: { setup },
        missions: [mission('M1', setup, 'touch work.txt')],
      });
      await fleet.ok('run');
      const { worktree } = await fleet.mission('M1');
      assert.deepEqual(
        Object.keys(IGNORED).filter((path) => !existsSync(join(worktree, path))),
        ['node_modules/dep/.env'],
      );
      assert.deepEqual(await warningsOf(fleet, 'M1'), []);
    });

    it('warns once of env files that were left behind, until they are listed', async () => {
      const fleet = await withList(undefined, 'test -f .env');
      assert.match(await fleet.fails(1, 'run'), /M1: Its worktree lacks \.env/);
      await fleet.ok('resume', 'M1', commands('touch work.txt'));
      assert.deepEqual(await warningsOf(fleet, 'M1'), [
        'Its worktree lacks .env, apps/web/.env.local. List what it needs in .worktreeinclude.',
      ]);
      fleet.write({ '.worktreeinclude': '.env*\n' });
      await fleet.ok('resume', 'M1', commands('test -f .env'));
      assert.equal((await fleet.mission('M1')).warnings, undefined);
    });

    it('warns of an entry that matches nothing, and not of a file that is left out on purpose', async () => {
      const fleet = await withList('.env.local\n.evn\n!/.env\n');
      await fleet.ok('run');
      assert.deepEqual(await warningsOf(fleet, 'M1'), [
        'No ignored file matches these entries of .worktreeinclude: .evn',
      ]);
    });

    it('copies nothing through a link that the agent made', async () => {
      const links = [
        'mkdir "$HOME/out"',
        'rm -r apps .env',
        'ln -s "$HOME/out" apps',
        'ln -s "$HOME/out/env" .env',
      ];
      const fleet = await withList('.env*\n', ...links);
      await fleet.ok('run');
      await fleet.ok('resume', 'M1', commands('ls -A "$HOME/out" > "$HOME/found"'));
      assert.equal(readHome('found'), '');
    });

    it('lets no stale build make a merge pass, and keeps what setup made', async () => {
      const worktree = { setup: 'mkdir -p deps; echo "$PWD" >> deps/setups', setup_inputs: ['.gitignore'] };
      const verify =
        'cp deps/setups "$HOME/setups"; mkdir -p dist; cp src/* dist; for it in $(cat needs/*); do test -f dist/$it || exit 1; done';
      const missions = [
        mission('A', 'touch a.txt'),
        mission('B', 'rm src/old'),
        mission('C', 'echo old > needs/c'),
      ];
      const files = { '.gitignore': 'dist\ndeps\n', 'src/old': '', 'src/main': '', 'needs/main': 'main\n' };
      const fleet = await rig.fleet({ worktree, verify, missions }, files);
      await fleet.ok('run');
      await fleet.ok('merge', 'A', 'C');
      assert.match(await fleet.fails(1, 'merge', 'B'), /On top of main, verify/);
      assert.equal(readHome('setups').trimEnd().split('\n').length, 1);
    });
  });

  describe('a tracked file that verify rewrites', () => {
    it('does not land, unlike an edit made by hand', async () => {
      const fleet = await rig.fleet(
        { verify: 'echo run >> report.txt; rm -f old.txt', missions: [mission('M1', 'touch work.txt')] },
        { 'report.txt': '', 'old.txt': '' },
      );
      await fleet.ok('run');
      assert.match((await warningsOf(fleet, 'M1')).join(), /while verify ran: old\.txt, report\.txt/);
      await fleet.commit({ 'moved.txt': '' });
      await fleet.ok('update', 'M1');
      const { worktree } = await fleet.mission('M1');
      rig.sandbox.write(worktree, { 'README.md': 'By hand\n' });
      await fleet.ok('merge');
      assert.equal(await fleet.git('diff', '--name-only', 'main^', 'main'), 'README.md\nwork.txt');
    });

    it('is committed when the check passes only with it', async () => {
      const verify = 'grep -q untidy work.txt || exit 0; echo tidy > work.txt; exit 1';
      const fleet = await rig.fleet(
        { verify, missions: [mission('M1', 'echo untidy > work.txt')] },
        { 'work.txt': '' },
      );
      await fleet.ok('run');
      assert.equal(await fleet.git('show', 'fleet/M1:work.txt'), 'tidy');
    });
  });

  it('warns when the folder of hooks is missing', async () => {
    const fleet = await rig.fleet({ missions: [mission('M1', 'touch work.txt')] });
    await fleet.git('config', 'core.hooksPath', '.husky/_');
    await fleet.ok('run');
    assert.match(
      (await warningsOf(fleet, 'M1')).join(),
      /^No git hook ran, since core.hooksPath names .*\.husky\/_,/,
    );
  });

  it('merges the whole repository from a fleet in a subfolder', async () => {
    const files = { '.gitignore': '.env\n', 'packages/app/.worktreeinclude': '/.env\n' };
    const fleet = await rig.fleet(
      { missions: [mission('M1', 'cp .env ../../top.txt', 'touch own.txt')] },
      files,
      'packages/app',
    );
    fleet.write({ '.env': 'A=1\n', '../other/.env': '' });
    await fleet.ok('run');
    assert.deepEqual(await warningsOf(fleet, 'M1'), []);
    await fleet.ok('merge');
    assert.equal(await fleet.git('diff', '--name-only', 'main^', 'main'), 'packages/app/own.txt\ntop.txt');
  });

  it('keeps a commit, an edit and a new file through a crash, a month and a clean, and asks before a discard', async () => {
    const work = [
      'touch one.txt',
      'git add .',
      'git commit -qm One',
      'echo more >> README.md',
      'touch two.txt build.log',
    ];
    const fleet = await rig.fleet(
      { missions: [mission('old', 'touch old.txt'), mission('M1', ...work, ...HANG)] },
      { '.gitignore': '*.log\n' },
    );
    await fleet.ok('run', 'old');
    await fleet.ok('merge');
    const running = fleet.start('run');
    await hanging();
    const pids = (await rig.sandbox.processes()).map(({ pid }) => String(pid));
    // Frozen first, so that none can react to the end of another.
    for (const signal of ['-STOP', '-KILL']) await execa('kill', [signal, ...pids], { reject: false });
    await running;
    rmSync(rig.sandbox.env.TMPDIR, { recursive: true });
    mkdirSync(rig.sandbox.env.TMPDIR);
    rig.sandbox.write(rig.sandbox.home, {
      'later.cjs': 'const { now } = Date; Date.now = () => now() + 30 * 864e5;',
    });
    rig.sandbox.env.NODE_OPTIONS = `--require ${inHome('later.cjs')}`;

    const { worktree } = await fleet.until('M1', { state: 'queued' });
    await fleet.ok('clean');
    assert.ok(!existsSync((await fleet.mission('old')).transcript), 'Fleet sees that a month has passed');
    const collectGarbage = () =>
      fleet.git('-c', 'gc.reflogExpire=now', '-c', 'gc.worktreePruneExpire=now', 'gc', '--prune=now');
    await collectGarbage();
    const inPlace = () => rig.sandbox.git(worktree, 'status', '--porcelain');
    assert.equal(await inPlace(), ' M README.md\n?? two.txt');

    const listing = [
      'Commits, kept under a ref: One',
      'Uncommitted files, kept under a ref: README.md, two.txt',
      'Ignored files, not kept: build.log',
    ].join('\n');
    assert.equal(await fleet.ok('discard', 'M1', '--dry-run'), listing);
    const declined = await atTerminal(fleet, 'discard M1', 'n');
    assert.ok(declined.includes(listing) && declined.includes('Nothing was discarded'), declined);
    assert.equal(await inPlace(), ' M README.md\n?? two.txt');

    const [ref] = /refs\/\S+(?=\.)/.exec(await atTerminal(fleet, 'discard M1', 'y'));
    await fleet.ok('clean');
    await collectGarbage();
    assert.equal(await fleet.git('diff', '--name-only', 'main', ref), 'README.md\none.txt\ntwo.txt');
  });

  it('keeps only the pool and the unmerged mission after thirty merges, and a stray folder until asked', async function () {
    this.timeout(600_000);
    const ids = Array.from({ length: 30 }, (_, index) => `M${index}`);
    const missions = [...ids, 'open'].map((id) =>
      mission(id, `touch ${id}.txt`, 'head -c 5000000 /dev/zero > big.bin'),
    );
    const fleet = await rig.fleet(
      { ships: [rig.ship({ slots: 4 })], worktree: { spares: 2 }, missions },
      { '.gitignore': 'big.bin\n' },
    );
    await fleet.ok('run');
    const root = join(rig.sandbox.fleetHome, 'worktrees');
    const stray = join(root, 'forgotten');
    rig.sandbox.write(stray, { 'old.bin': Buffer.alloc(1000) });
    const survey = async (kind) =>
      JSON.parse(await fleet.ok('clean', '--dry-run', '--json')).items.filter((it) => it.kind === kind);
    assert.equal((await survey('worktree')).filter(({ bytes }) => bytes > 5_000_000).length, 31);

    await fleet.ok('merge', ...ids.slice(0, 15));
    await fleet.ok('merge', '--squash', ...ids.slice(15));
    await rig.quiet();
    const [worktrees, spares] = [await survey('worktree'), await survey('spare')];
    assert.deepEqual(
      worktrees.map((it) => it.mission),
      ['open'],
    );
    assert.ok(spares.length <= 2, JSON.stringify(spares));
    const folders = () =>
      readdirSync(root)
        .map((name) => join(root, name))
        .sort();
    const open = dirname(worktrees[0].path);
    assert.deepEqual(folders(), [open, stray, ...spares.map(({ path }) => dirname(path))].sort());

    assert.match(await fleet.ok('clean'), /stray .*forgotten \(.*name it to remove it\)/);
    assert.deepEqual(folders(), [open, stray]);
    assert.equal(await fleet.git('branch', '--format=%(refname:short)'), 'fleet/open\nmain');
    await fleet.ok('clean', stray);
    assert.deepEqual(folders(), [open]);
    assert.equal((await fleet.git('worktree', 'list')).split('\n').length, 2);
    assert.equal((await fleet.files('main')).filter((path) => path.endsWith('.txt')).length, 30);
  });

  it('ends a tree that ignores signals before a retry starts, and no other process', async () => {
    const ticking = `sh -c 'trap "" TERM INT HUP; while :; do echo . >> "$HOME/ticks"; sleep 0.1; done'`;
    const detached = `node -e 'child_process.spawn(process.argv[1], process.argv.slice(2), { detached: true, stdio: "ignore" }).unref()'`;
    const fleet = await rig.fleet({
      missions: [mission('M1', 'trap "" TERM INT HUP', `${ticking} &`, `${detached} ${ticking}`, ...HANG)],
    });
    const bystander = execa('sleep', ['600'], { env: rig.sandbox.env, extendEnv: false, reject: false });
    const running = fleet.start('run');
    await hanging();
    await eventually(() => existsSync(inHome('ticks')));
    await fleet.ok('stop', 'M1');
    const ticks = readHome('ticks');
    assert.deepEqual(
      (await rig.sandbox.processes()).filter(({ command }) => command.includes('ticks')),
      [],
    );
    await fleet.ok('resume', 'M1', commands('touch work.txt'));
    assert.match((await running).all, /M1: stopping[^]*M1: stopped/);
    assert.equal(readHome('ticks'), ticks);
    assert.ok((await rig.sandbox.processes()).some(({ pid }) => pid === bystander.pid));
  });

  it('shows a request of an unfamiliar kind, and stops an agent that blocks on it', async () => {
    const fleet = await rig.fleet({
      missions: [mission('M1', 'trap "" TERM', 'echo ask Open the pod bay doors >&3', ...HANG)],
    });
    const running = fleet.start('run');
    await fleet.until('M1', { state: 'needs-input' });
    assert.match(await fleet.ok('status'), /M1 asks: Open the pod bay doors/);
    await fleet.ok('stop', 'M1');
    await running;
    const { state, requests } = await fleet.mission('M1');
    assert.deepEqual([state, requests], ['stopped', undefined]);
    await rig.quiet();
  });

  it('counts a wait for the user as neither silence nor working time', async () => {
    const fleet = await rig.fleet({
      ships: [rig.ship({ slots: 2 })],
      resources: { mission_timeout_min: 0.2 },
      execution: { stall_threshold_min: 0.1 },
      missions: [mission('asks', 'echo ask May I >&3', ...HANG), mission('silent', ...HANG)],
    });
    void fleet.start('run', 'asks');
    await fleet.until('asks', { state: 'needs-input' });
    assert.match(await fleet.fails(1, 'run', 'silent'), /ran past mission_timeout_min/);
    const { state, warnings } = await fleet.mission('asks');
    assert.deepEqual([state, warnings], ['needs-input', undefined]);
  });

  describe('a conversation that cannot be continued', () => {
    const LOG = 'cat > "$HOME/prompt"; echo "$LOGIN:$RESUME" >> "$HOME/turns"';
    const BRIEF = mission(
      'M1',
      'echo begun > work.txt',
      'test -f "$HOME/hanging" || { touch "$HOME/hanging"; sleep 600; }',
    );
    async function stopped(ships) {
      const fleet = await rig.fleet({ ships, missions: [BRIEF] });
      const running = fleet.start('run');
      await hanging();
      await fleet.ok('stop', 'M1');
      await running;
      return fleet;
    }
    const assertHandedOver = () => {
      for (const part of [BRIEF.brief, '+begun']) assert.ok(readHome('prompt').includes(part), part);
    };

    for (const [fault, onResume] of Object.entries({
      'is unknown or too long': 'echo fail lost-conversation >&3; exit',
      'comes back empty, under another id': 'echo session other >&3; exit',
    })) {
      it(`starts again from the brief, the work and the message when it ${fault}`, async () => {
        const prelude = `${LOG}; if [ "$RESUME" ]; then ${onResume}; fi; echo session first >&3`;
        const fleet = await stopped([rig.ship({ options: { prelude } })]);
        await fleet.ok('resume', 'M1', 'Mind the gap.');
        assert.equal(readHome('turns'), ':\n:first\n:\n');
        assertHandedOver();
        assert.match(readHome('prompt'), /Mind the gap\./);
        assert.match(await fleet.ok('logs', 'M1'), /Hand-over to a new conversation/);
      });
    }

    it('stays with its account when another becomes the default, and is handed over on a move', async () => {
      const options = { prelude: `${LOG}; echo session "of-$LOGIN" >&3` };
      const [a, b] = ['a', 'b'].map((id) => rig.ship({ id, account: id, options }));
      const fleet = await stopped([a, b]);
      fleet.configure({ ships: [b, a], missions: [BRIEF] });
      await fleet.ok('resume', 'M1');
      await fleet.ok('move', 'M1', 'b');
      assert.equal(readHome('turns'), 'a:\na:of-a\nb:\n');
      assertHandedOver();
    });
  });

  it('caps the log and its own memory under a flood, and still reads the result', async () => {
    const flood = [
      'yes "a small event" | head -c 200000000',
      'head -c 50000000 /dev/zero | tr "\\0" x',
      'echo tool Finish >&3',
      'yes noise | head -c 100000000 >&2',
    ];
    const ending = ['ps -o rss= -p $PPID > "$HOME/kilobytes"', 'touch work.txt', 'echo All done'];
    const fleet = await rig.fleet({
      missions: [mission('M1', ...flood, ...ending), mission('M2', 'touch "$HOME/hanging"', 'yes')],
    });
    await fleet.ok('run', 'M1');
    assert.equal(await fleet.git('log', '-1', '--format=%s', 'fleet/M1'), 'All done');
    assert.ok(Number(readHome('kilobytes')) < 300_000, readHome('kilobytes'));
    assert.ok(statSync((await fleet.mission('M1')).transcript).size < 270 * 2 ** 20);

    const running = fleet.start('run', 'M2');
    await hanging();
    await fleet.ok('stop', 'M2');
    await running;
    assert.equal((await fleet.mission('M2')).state, 'stopped');
  });

  it('enters no link when it tidies, reuses or removes a worktree', async () => {
    const link = 'ln -sfn "$HOME/shared" node_modules; ln -sfn "$HOME/shared" "link-$$"';
    const fleet = await rig.fleet(
      { verify: link, worktree: { spares: 1 }, missions: ['A', 'B', 'C'].map((id) => mission(id, link)) },
      { '.gitignore': 'node_modules\n' },
    );
    rig.sandbox.write(rig.sandbox.home, { 'shared/sentinel': 'here' });
    await fleet.ok('run', 'A', 'B');
    const { worktree } = await fleet.mission('A');
    await fleet.commit({ 'moved.txt': '' });
    await fleet.ok('merge', 'A');
    await fleet.ok('merge', 'B');
    await rig.quiet();
    await fleet.ok('run', 'C');
    await fleet.ok('discard', 'C');
    await fleet.ok('clean');
    assert.deepEqual([existsSync(worktree), readHome('shared/sentinel')], [false, 'here']);
  });

  it('holds a merge that overlaps staged or unstaged edits, and leaves them as they were', async () => {
    const missions = [
      mission('same', 'echo theirs | tee staged.txt > unstaged.txt'),
      mission('other', 'touch other.txt'),
    ];
    const fleet = await rig.fleet({ missions }, { 'staged.txt': '', 'unstaged.txt': '' });
    await fleet.ok('run');
    fleet.write({ 'staged.txt': 'mine\n', 'unstaged.txt': 'mine\n', 'untracked.txt': 'mine\n' });
    await fleet.git('add', 'staged.txt');
    const state = () =>
      Promise.all([
        fleet.git('status', '--porcelain'),
        fleet.git('diff'),
        fleet.git('diff', '--cached'),
        fleet.git('stash', 'list'),
      ]);
    const before = await state();
    assert.match(await fleet.fails(1, 'merge'), /not committed: staged.txt, unstaged.txt/);
    assert.deepEqual(await state(), before);
    assert.equal((await fleet.mission('other')).state, 'merged');
  });

  it('reverts nothing when it squashes onto a target that moves, and lands the tree that it verified', async () => {
    const byHand =
      'if [ -f "$HOME/armed" ]; then cd "$(cat "$HOME/armed")"; rm "$HOME/armed"; touch hand.txt; git add hand.txt; git commit -qm Hand; fi';
    const verify = `git rev-parse HEAD^{tree} > "$HOME/verified"; ${byHand}`;
    const fleet = await rig.fleet({
      verify,
      missions: [mission('A', 'touch a.txt'), mission('B', 'touch b.txt')],
    });
    await fleet.ok('run');
    await fleet.ok('merge', 'A');
    rig.sandbox.write(rig.sandbox.home, { armed: fleet.folder });
    await fleet.ok('merge', 'B', '--squash');
    assert.deepEqual(
      (await fleet.files('main')).filter((path) => path.endsWith('.txt')),
      ['a.txt', 'b.txt', 'hand.txt'],
    );
    assert.equal(await fleet.git('rev-parse', 'main^{tree}'), readHome('verified').trim());
  });
});

/** Runs a `fleet` command in a pseudo-terminal, and types the answer to its question. */
async function atTerminal({ command, folder, sandbox }, args, answer) {
  const line = `${command.map((word) => `'${word}'`).join(' ')} ${args}`;
  const script =
    process.platform === 'linux' ? ['-qec', line, '/dev/null'] : ['-q', '/dev/null', 'sh', '-c', line];
  const terminal = execa('script', script, {
    cwd: folder,
    env: sandbox.env,
    extendEnv: false,
    reject: false,
  });
  for await (const text of terminal.iterable({ binary: true })) {
    if (Buffer.from(text).includes('[y/N]')) terminal.stdin.write(`${answer}\r`);
  }
  return (await terminal).stdout.replaceAll('\r', '');
}
