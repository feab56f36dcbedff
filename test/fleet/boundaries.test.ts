import assert from 'node:assert/strict';
import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { commands, mission, useShellRig } from './shell-rig.ts';

describe("Fleet's boundaries", () => {
  const rig = useShellRig();
  const below = (folder) => readdirSync(folder, { recursive: true }).map((path) => join(folder, path));
  const WAITING = mission('M1', 'echo ask May I >&3', 'sleep 600');

  it('takes any id as a name, never as an option, a path or a command', async () => {
    const ids = [
      '. --upload-pack=x',
      '../../../out',
      '/abs',
      '$(touch hit)',
      'a.lock',
      '@{-1}',
      'HEAD',
      '__proto__',
      '😀'.repeat(90),
    ];
    const fleet = await rig.fleet({
      verify: 'true',
      missions: ids.map((id, index) => mission(id, `printenv FLEET_MISSION_ID > ${index}.txt`)),
    });
    await fleet.ok('run', '--', ...ids);
    for (const { branch, transcript } of (await fleet.status()).missions) {
      assert.match(branch, /^fleet\/\w[\w.-]*$/);
      assert.equal(join(transcript, '..'), join(fleet.folder, '.git/fleet/root/transcripts'));
    }
    await fleet.ok('merge');
    assert.deepEqual(
      ids.map((_id, index) => fleet.read(`${index}.txt`).trimEnd()),
      ids,
    );
    assert.deepEqual(
      (await fleet.status()).missions.map(({ state }) => state),
      ids.map(() => 'merged'),
    );
    assert.equal(await fleet.git('status', '--porcelain'), '');
    assert.equal((await fleet.files('main')).length, ids.length + 2);
  });

  it('refuses a branch name that git would take for something else', async () => {
    const fleet = await rig.fleet({});
    for (const name of ['--force', '../../HEAD', 'main@{1}', 'refs/tags/v1']) {
      for (const key of ['branch', 'target_branch']) {
        fleet.configure({ missions: [{ ...WAITING, [key]: name }] });
        assert.match(await fleet.fails(2, 'check'), /config.yml:\d+/);
      }
    }
  });

  it('refuses a config past each limit, on a small heap', async () => {
    const fleet = await rig.fleet({});
    rig.sandbox.env.NODE_OPTIONS = '--max-old-space-size=256';
    const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');
    for (const [limit, text] of [
      [/limit of 5 MB/, '# padding\n'.repeat(600_000)],
      [
        /16 MB/,
        `x0: &x0 [ha]\n${lines(30, (index) => `x${index + 1}: &x${index + 1} [*x${index}, *x${index}, *x${index}]`)}`,
      ],
      [/400,?000/, `allow: [${'a,'.repeat(2_000_000)}]`],
      [/nested too deeply/, `allow: ${'['.repeat(50_000)}`],
      [/10,?000/, `missions:\n${lines(10_001, (index) => `- { id: m${index}, brief: b }`)}`],
    ]) {
      fleet.write({ '.fleet/config.yml': text });
      assert.match(await fleet.fails(2, 'check', '--json'), limit);
    }
  });

  it('runs nothing from the config to check it or to show its state', async () => {
    const touch = 'touch "$HOME/ran"';
    const module = "require('node:fs').writeFileSync(process.env.HOME + '/ran', '');";
    const config = {
      ships: [{ id: 'own', adapter: './own.cjs' }],
      worktree: { setup: touch, spares: 1 },
      verify: touch,
      missions: [WAITING],
    };
    const fleet = await rig.fleet(config, { 'own.cjs': module });
    for (const args of [['check'], ['status'], ['logs', 'M1']]) await fleet.ok(...args);
    await rig.quiet();
    assert.ok(!existsSync(join(rig.sandbox.home, 'ran')));
    await fleet.start('quota');
    assert.ok(existsSync(join(rig.sandbox.home, 'ran')));
  });

  it('closes its files and sockets to other users, whatever the umask', async () => {
    const fleet = await rig.fleet({ verify: 'true', missions: [mission('M0', 'touch work.txt'), WAITING] });
    void execa('sh', ['-c', 'umask 0; exec "$@"', 'sh', ...fleet.command, 'run'], {
      cwd: fleet.folder,
      env: rig.sandbox.env,
      extendEnv: false,
      reject: false,
    });
    await fleet.until('M1', { state: 'needs-input' });
    const { fleetHome } = rig.sandbox;
    const state = join(fleet.folder, '.git/fleet');
    assert.ok(below(fleetHome).some((path) => lstatSync(path).isSocket()));
    const own = [
      state,
      ...below(state),
      fleetHome,
      ...readdirSync(fleetHome).map((name) => join(fleetHome, name)),
    ];
    assert.deepEqual(
      own.filter((path) => !lstatSync(path).isSymbolicLink() && lstatSync(path).mode & 0o077),
      [],
    );
  });

  it('opens no network port', async function () {
    if (process.platform !== 'linux') this.skip();
    const fleet = await rig.fleet({ missions: [WAITING] });
    void fleet.start('run');
    await fleet.until('M1', { state: 'needs-input' });
    const pids = (await rig.sandbox.processes()).map(({ pid }) => pid);
    const held = async (...kinds) => {
      const { stdout } = await execa('ss', ['--all', '--numeric', '--processes', ...kinds]);
      return stdout.split('\n').filter((line) => pids.some((pid) => line.includes(`pid=${pid},`)));
    };
    assert.notDeepEqual(await held('--unix'), []);
    assert.deepEqual(await held('--tcp', '--udp'), []);
  });

  it('stores and shows no part of a secret, however it is split, cut short or encoded', async () => {
    const pad = (length) => '-'.repeat(length);
    const show = [
      '. ./.env',
      'printf %s "$API_TOKEN" | fold -w 3 | while read -r piece || [ "$piece" ]; do printf %s "$piece"; sleep 0.02; done',
      'echo; cat .env; echo "$FROM_SHIP" >&2',
      `node -p 'JSON.stringify(process.argv[1]) + encodeURIComponent(process.argv[1])' "$DB_PASSWORD"`,
      'echo "$PEM_KEY" | sed "s/^/  /"',
    ];
    const fleet = await rig.fleet(
      {
        ships: [rig.ship({ env: { FROM_SHIP: '${CORP}' } })],
        worktree: { setup: 'cat .env', spares: 1 },
        verify: {
          command: `. ./.env; test ! -f bad.txt || { echo "${pad(185)}$API_TOKEN"; exit 1; }`,
          retries: 0,
        },
        missions: [
          mission('shows', ...show, 'touch work.txt'),
          mission('subject', '. ./.env', `echo "${pad(58)}$API_TOKEN"`, 'touch work.txt'),
          mission('reason', 'touch bad.txt'),
          mission('idle', '. ./.env', `echo "${pad(285)}$API_TOKEN"`),
        ],
      },
      { '.gitignore': '.env\n', '.worktreeinclude': '.env\n' },
    );
    rig.sandbox.env.CORP = 'hush-of-the-ship';
    fleet.write({
      '.env': `API_TOKEN=hush-a-long-token-of-many-words\nDB_PASSWORD='hush\\with/marks'\nSTRIPE=hush4eC39HqLyjWDarjtT1zdp7dc\nPEM_KEY="hush-line-one\nhush-line-two"\nHOST=plain.example\n`,
    });
    const shown = [
      await fleet.fails(1, 'run'),
      await fleet.ok('status', '--json'),
      await fleet.ok('logs', 'shows'),
      await fleet.git('log', '--all'),
    ];
    await rig.quiet();
    const stored = below(join(fleet.folder, '.git/fleet')).filter((path) => lstatSync(path).isFile());
    assert.match(shown[2], /API_TOKEN=•••[^]*HOST=plain.example/);
    assert.deepEqual(
      [...shown, ...stored.map((path) => readFileSync(path, 'utf8'))].join('\n').match(/.*hush.*/g),
      null,
    );
  });

  it('prints no escape sequence from an agent, a hook or a file name', async () => {
    const escape = String.raw`$(printf '\033]52;c;aGk=\007\033[2J\302\233')`;
    const fleet = await rig.fleet({
      verify: { retries: 0 },
      missions: [
        mission(
          'M1',
          `echo "tool ${escape}" >&3`,
          `echo "ask ${escape}" >&3`,
          `echo "${escape}" | tee /dev/stderr`,
          `git init -q "${escape}"`,
          'touch work.txt',
        ),
      ],
    });
    fleet.write({ '.git/hooks/pre-commit': `#!/bin/sh\necho "no ${escape}"; exit 1\n` });
    const shown = [
      await fleet.fails(1, 'run', '--unattended'),
      await fleet.ok('status'),
      await fleet.ok('logs', 'M1'),
    ];
    for (const text of shown) {
      assert.match(text, /\]52;c/);
      assert.doesNotMatch(text, /[^\P{Cc}\n\t]/u);
    }
  });

  it('does not ask about start-up files that setup made, or that a dependency ships', async () => {
    const brief = mission(
      'M1',
      'mkdir -p node_modules/dep/.shell',
      'touch node_modules/dep/.shell/hook work.txt',
    );
    const config = { worktree: { setup: 'mkdir .shell; touch .shell/hook' }, missions: [brief] };
    const fleet = await rig.fleet(config, { '.gitignore': '.shell\nnode_modules\n' });
    await fleet.ok('run');
    await fleet.ok('resume', 'M1', commands('echo changed > .shell/hook'), '--unattended');
    await fleet.fails(1, 'resume', 'M1', commands('true'), '--unattended');
  });

  for (const [disguise, line] of Object.entries({
    'in another letter case': 'mkdir .Shell; touch .Shell/hook',
    'behind a link': 'mkdir plain; touch plain/hook; ln -s plain .shell',
    'that git ignores': 'mkdir .shell; echo "*" > .shell/.gitignore; touch work.txt',
    'in a repository of its own': 'git init -q .shell; touch .shell/hook work.txt',
  })) {
    it(`asks before an agent starts on a start-up file ${disguise}`, async () => {
      const fleet = await rig.fleet({ missions: [mission('M1', line)] });
      await fleet.ok('run');
      assert.match(
        await fleet.fails(1, 'resume', 'M1', commands('true'), '--unattended'),
        /runs at start, and that was not approved: \.shell/i,
      );
    });
  }
});
