import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, hold, say, shell, write } from '../rig/index.ts';
import { expectExit, SHIPS, useRig } from './harness.ts';

describe('fleet run', () => {
  const rig = useRig();

  it("runs a diamond on both agents and leaves the user's checkout as it was", async () => {
    const graph = { A: [], B: ['A'], C: ['A'], D: ['B', 'C'], E: ['D'] };
    const together = [hold(), hold()];
    const missions = Object.entries(graph).map(([id, depends]) => {
      const pause = { B: [together[0]], C: [together[1]] }[id] ?? [];
      rig.model.script(`make part ${id}`, [
        ...pause,
        write(`${id}.txt`, `${id}\n`),
        say(`Add part ${id}\n\nReport of ${id}.`),
      ]);
      return { id, brief: `Please make part ${id}.`, depends };
    });
    const fleet = await rig.fleet({ ships: SHIPS, missions, worktree: { spares: 2 } });
    fleet.write({ 'README.md': 'Edited\n', 'notes.txt': 'Mine\n' });
    const checkout = () =>
      Promise.all([
        fleet.git('status', '--porcelain', '--branch', '--ignored'),
        fleet.git('rev-parse', 'HEAD'),
        fleet.read('.git/config'),
      ]);
    const before = await checkout();

    const running = fleet.start('run', '--json');
    await Promise.all(together.map(({ reached }) => reached));
    assert.equal((await fleet.mission('D')).reason, 'Waits for B, C');
    for (const pause of together) pause.release();
    await expectExit(0, running);

    const result = JSON.parse((await running).stdout);
    assert.deepEqual(
      result.missions.map(({ state }) => state),
      Array(5).fill('done'),
    );
    assert.deepEqual(new Set(result.missions.map(({ ship }) => ship)), new Set(['claude', 'codex']));
    assert.deepEqual(result.missions[0].usage.outputTokens, 20);
    const parts = async (id) =>
      (await fleet.files(`fleet/${id}`)).filter((path) => path.endsWith('.txt')).join('');
    assert.deepEqual(await Promise.all(['B', 'C', 'E'].map(parts)), [
      'A.txtB.txt',
      'A.txtC.txt',
      'A.txtB.txtC.txtD.txtE.txt',
    ]);
    assert.equal(await fleet.git('diff', '--name-only', result.missions[3].base, 'fleet/D'), 'D.txt');
    assert.match(
      await fleet.git('log', '-1', '--format=%an|%B', 'fleet/A'),
      /^Test User\|Add part A\n\nReport of A\.\n\nFleet-Mission: A \w+$/,
    );
    assert.match((await rig.model.received('make part D')).userText, /Report of B[^]*Report of C/);
    assert.deepEqual(await checkout(), before);
    assert.match(await fleet.ok('run'), /Nothing to run/);
    await eventually(async () => (await rig.sandbox.processes()).length === 0);
  });

  it('fails a mission that changed nothing, holds back its dependant, and lets the others go on', async () => {
    rig.model.script('be unsure', [say('Which file did you mean?')]);
    rig.model.script('write it', [write('a.txt', 'a\n')]);
    const fleet = await rig.fleet({
      missions: [
        { id: 'unsure', brief: 'be unsure' },
        { id: 'next', brief: 'write it', depends: 'unsure' },
        { id: 'look', brief: 'be unsure', permissions: 'read-only' },
        { id: 'other', brief: 'write it' },
      ],
    });
    await fleet.fails(1, 'run');
    const { missions } = await fleet.status();
    assert.deepEqual(
      missions.map(({ state }) => state),
      ['failed', 'queued', 'done', 'done'],
    );
    assert.match(missions[0].reason, /changed nothing.*Which file did you mean\?/);
    assert.equal(missions[1].reason, 'Waits for unsure, which failed');
  });

  it('gives a conflict between prerequisites to the agent before the brief', async () => {
    rig.model.script('left side', [write('same.txt', 'left\n')]);
    rig.model.script('right side', [write('same.txt', 'right\n')]);
    rig.model.script('stopped at conflicts', [shell('echo both > same.txt')]);
    rig.model.script('join up', [write('joined.txt', 'x\n')]);
    const fleet = await rig.fleet({
      missions: [
        { id: 'L', brief: 'left side' },
        { id: 'R', brief: 'right side' },
        { id: 'J', brief: 'join up', depends: ['L', 'R'] },
      ],
    });
    await fleet.ok('run');
    assert.equal(await fleet.git('show', 'fleet/J:same.txt'), 'both');
    assert.equal(
      await fleet.git('diff', '--name-only', (await fleet.mission('J')).base, 'fleet/J'),
      'joined.txt',
    );
  });

  it('sends a failed verify back to the same conversation, and fails when the retries are spent', async () => {
    rig.model.script('first try', [write('a.txt', 'a\n')]);
    rig.model.script('the file is missing', [write('fixed.txt', 'yes\n')]);
    const fleet = await rig.fleet({
      verify: {
        command:
          'date > coverage.txt; test ! -f a.txt -o -f fixed.txt || { echo the file is" "missing; exit 3; }',
        retries: 1,
      },
      missions: [
        { id: 'mended', brief: 'first try' },
        { id: 'hopeless', brief: 'first try', verify: 'test ! -f a.txt' },
        { id: 'blameless', brief: 'first try', verify: 'no-such-program' },
        { id: 'hanging', brief: 'first try', verify: { command: 'sleep 600', timeout_min: 0.005 } },
      ],
    });
    await fleet.fails(1, 'run');
    const [mended, hopeless, blameless, hanging] = (await fleet.status()).missions;
    assert.deepEqual([mended.state, mended.verified], ['done', true]);
    assert.match((await rig.model.received('the file is missing')).userText, /first try/);
    assert.ok(!(await fleet.files('fleet/mended')).includes('coverage.txt'));
    assert.deepEqual(
      [hopeless.state, hopeless.reason],
      ['failed', 'Verify "test ! -f a.txt" failed with exit code 1.'],
    );
    assert.equal((await fleet.events('hopeless')).filter(({ name }) => name === 'Verify').length, 2);
    assert.match(blameless.reason, /no-such-program: .*not found.*fails on the mission's base too/);
    assert.equal((await fleet.events('blameless')).filter(({ type }) => type === 'prompt').length, 1);
    assert.match(hanging.reason, /no result within verify\.timeout_min/);
  });

  it('starts afresh after the brief is edited, and keeps the earlier work under a ref', async () => {
    rig.model.script('old brief', [write('old.txt', 'old\n')]);
    rig.model.script('new brief', [write('new.txt', 'new\n')]);
    const fleet = await rig.fleet({ missions: [{ id: 'M1', brief: 'old brief' }] });
    await fleet.ok('run');
    fleet.configure({ missions: [{ id: 'M1', brief: 'new brief' }] });
    assert.equal((await fleet.mission('M1')).state, 'idle');
    await fleet.ok('run');
    assert.deepEqual(
      (await fleet.files('fleet/M1')).filter((path) => path.endsWith('.txt')),
      ['new.txt'],
    );
    const [, ref] = /kept as (\S+)\.$/m.exec(await fleet.ok('logs', 'M1'));
    assert.equal(await fleet.git('show', `${ref}:old.txt`), 'old');
  });

  it('goes on with the last good config while the file is invalid', async () => {
    const pause = hold();
    rig.model.script('step one', [pause, write('1.txt', '1\n')]);
    rig.model.script('step two', [write('2.txt', '2\n')]);
    const fleet = await rig.fleet({
      missions: [
        { id: 'one', brief: 'step one' },
        { id: 'two', brief: 'step two', depends: 'one' },
      ],
    });
    const running = fleet.start('run');
    await pause.reached;
    fleet.write({ '.fleet/config.yml': 'missions:\n  - id: one\n    breif: x\n' });
    assert.match(await fleet.fails(2, 'run'), /config\.yml:3:5: .*brief/);
    pause.release();
    await expectExit(0, running);
    assert.ok((await fleet.files('fleet/two')).includes('2.txt'));
  });

  it('holds back wider permissions that a commit brings in the local file', async () => {
    const fleet = await rig.fleet({});
    const permissions = async () => (await fleet.status()).ships[0].permissions;
    await permissions();
    await fleet.commit({ '.fleet/config.local.yml': 'ships: [{ id: claude, permissions: full }]' });
    assert.equal(await permissions(), 'edit');
    assert.match(await fleet.ok('run'), /gets "full" permissions/);
    assert.equal(await permissions(), 'full');
  });

  it('adds a mission with "new", keeps the checkout clean, and says what it starts from', async () => {
    rig.model.script('Add a changelog', [write('CHANGELOG.md', '# Changes\n')]);
    const fleet = await rig.fleet({});
    fleet.write({ 'README.md': 'Edited\n' });
    assert.match(
      await fleet.ok('new', 'Add a changelog #1', '--id', 'log'),
      /from main\. Your uncommitted changes are not included/,
    );
    assert.equal((await fleet.mission('log')).brief, 'Add a changelog #1');
    assert.equal(await fleet.git('show', 'fleet/log:README.md'), '# Sample');
    assert.equal(await fleet.git('status', '--porcelain'), ' M README.md');
  });

  it('masks secrets, and shows escape sequences as text', async () => {
    rig.sandbox.env.CORP_PROXY = 'proxy-value-1234';
    rig.model.script('show all', [
      shell('sh show.sh'),
      write('a.txt', 'a\n'),
      say('Saw from-the-env-file \x1b]0;title\x07 there.', { delayMs: 5 }),
    ]);
    const fleet = await rig.fleet(
      {
        ships: [{ ...SHIPS[0], env: { MY_PROXY: '${CORP_PROXY}' } }],
        allow: ['sh *'],
        missions: [{ id: 'M1', brief: 'show all' }],
      },
      {
        'show.sh': 'echo "proxy is $MY_PROXY"; cat .env',
        '.gitignore': '.env\n',
        '.worktreeinclude': '.env\n',
      },
    );
    fleet.write({ '.env': 'API_TOKEN=from-the-env-file\n' });
    const shown = [
      await fleet.ok('run'),
      await fleet.ok('logs', 'M1'),
      await fleet.ok('status', '--json'),
      await fleet.git('log', 'fleet/M1', '--format=%s'),
    ];
    assert.match(shown[1], /proxy is •••\nAPI_TOKEN=•••/);
    assert.ok(!(shown[0] + shown[1]).includes('\x1b'));
    const stored = ['journal.jsonl', 'accepted-config.json'].map((name) =>
      readFileSync(join(fleet.folder, '.git/fleet/root', name)),
    );
    assert.doesNotMatch([...shown, ...stored].join(), /proxy-value-1234|from-the-env-file/);
  });
});
