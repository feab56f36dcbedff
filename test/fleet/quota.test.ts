// Limits and billing, with the real CLIs.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { locateFleet } from '../../src/core/location.ts';
import { eventually, fail, hold, say, write, type Login } from '../rig/index.ts';
import { expectExit, FLEET, SHIPS, useRig } from './harness.ts';

const HOUR = 3_600_000;
const KEYS = { ANTHROPIC_API_KEY: 'made-up-anthropic-key', OPENAI_API_KEY: 'made-up-openai-key' };

const fromNow = (ms: number) => new Date(Math.ceil((Date.now() + ms) / 1000) * 1000);
const shipOn = (id: string, { vendor, configDir }: Login) => ({ id, adapter: vendor, config_dir: configDir });

describe('quota', function () {
  this.timeout(240_000);
  const rig = useRig();
  const credentials = () => [...new Set(rig.model.requests.map(({ credential }) => credential))];

  it('moves a mission across two Claude accounts and Codex, and keeps the edits of all three', async () => {
    const { model, sandbox } = rig;
    const [first, second] = [sandbox.logins['claude-code'], sandbox.addLogin('claude-code', 'second')];
    const { codex } = sandbox.logins;
    const resetAt = fromNow(2 * HOUR);
    for (const login of [first, second, codex]) model.setQuota(login, { usedPercent: 40, resetAt });
    const limit = fail('limit', { resetAt });
    const steps = {
      [first.credential]: [say('Tables first.'), write('one.txt', 'first edit\n'), limit],
      [second.credential]: [write('two.txt', 'second edit\n'), limit],
      [codex.credential]: [write('three.txt', 'third edit\n'), say('Mind the rate limit: 429.')],
    };
    model.script('three parts', ({ credential }) => steps[credential]);
    const fleet = await rig.fleet({
      ships: [SHIPS[0], shipOn('second', second), SHIPS[1]],
      missions: [{ id: 'M1', brief: 'Do the three parts.' }],
    });
    await fleet.ok('quota');
    await fleet.ok('run');

    assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/M1'), 'one.txt\nthree.txt\ntwo.txt');
    assert.deepEqual(credentials(), Object.keys(steps));
    const handOver = model.requests.find(({ vendor }) => vendor === 'codex')!.userText;
    for (const part of ['Tables first.', '+first edit', '+second edit'])
      assert.ok(handOver.includes(part), part);
    const starts = (await fleet.events('M1')).filter(({ type }) => type === 'run-started');
    assert.match(starts[1].reason, /^On second: claude has (hit its limit|used 100%)/);
    assert.match(starts[2].reason, /^On codex: second has /);

    const { accounts, spending } = JSON.parse((await fleet.start('quota', '--json')).stdout);
    assert.deepEqual(
      accounts.map(({ windows: [window], out }) => [window.label, window.usedPercent, out?.until]),
      [
        ['5-hour', 100, resetAt.getTime()],
        ['5-hour', 100, resetAt.getTime()],
        ['5-hour', 40, undefined],
      ],
    );
    assert.deepEqual(
      spending.map(({ ship }) => ship),
      ['claude', 'second', 'codex'],
    );
  });

  it('waits for a reset, and finishes its conversation with only the stand-by left', async () => {
    const { model, sandbox } = rig;
    const pause = hold();
    model.script('two parts', [
      write('one.txt', '1\n'),
      pause,
      write('two.txt', '2\n'),
      write('end.txt', '\n'),
    ]);
    const fleet = await rig.fleet({ missions: [{ id: 'M1', brief: 'Do the two parts.' }] });
    const running = fleet.start('run');
    await pause.reached;
    const resetAt = fromNow(20_000);
    model.setQuota(sandbox.logins['claude-code'], { usedPercent: 100, resetAt });
    pause.release();
    const { conversationId } = await fleet.until('M1', { waitsForQuota: resetAt.getTime() });
    running.kill('SIGKILL');
    await running;
    const before = model.requests.length;

    // What a window leaves behind when it closes with work queued.
    const location = { ...(await locateFleet(fleet.folder)), home: sandbox.fleetHome };
    const options = { env: sandbox.env, extendEnv: false, input: JSON.stringify(location) };
    await execa(process.execPath, [join(FLEET, '../standby.js')], options);

    await fleet.until('M1', { state: 'done', conversationId });
    assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/M1'), 'end.txt\none.txt\ntwo.txt');
    assert.ok(model.requests[before].time >= resetAt.getTime());
  });

  // Codex tells of its quota only as it sends the next request.
  for (const [ship, mostRequests] of [
    [SHIPS[0], 1],
    [SHIPS[1], 2],
  ] as const) {
    it(`stops ${ship.id} after the first reply that is paid overage, and keeps its edit`, async () => {
      const { model, sandbox } = rig;
      const [first, second] = [hold(), hold()];
      model.script('two notes', [first, write('1.txt', '1\n'), second, write('2.txt', '2\n')]);
      const fleet = await rig.fleet({
        ships: [ship],
        policy: { on_limit: 'stop' },
        missions: [{ id: 'M1', brief: 'two notes' }],
      });
      await fleet.ok('quota');
      const running = fleet.start('run');
      await first.reached;
      const quota = { usedPercent: 100, resetAt: fromNow(HOUR), billsOverage: true };
      model.setQuota(sandbox.logins[ship.adapter], quota);
      first.release();
      await expectExit(1, running);
      second.release();

      const { worktree } = await fleet.until('M1', { reason: 'The account has used up its quota.' });
      assert.equal(readFileSync(join(worktree, '1.txt'), 'utf8'), '1\n');
      assert.ok(model.requests.length <= mostRequests);
    });
  }

  it('uses the subscription and never the key in the environment, even once the login is gone', async () => {
    const { model, sandbox } = rig;
    Object.assign(sandbox.env, KEYS, { CODEX_API_KEY: KEYS.OPENAI_API_KEY });
    const logins = [sandbox.logins['claude-code'], sandbox.logins.codex];
    model.script('a note', [say(`I found ${KEYS.ANTHROPIC_API_KEY}.`), write('note.txt', 'note\n')]);
    const missions = SHIPS.flatMap(({ id }) =>
      [1, 2].map((n) => ({ id: id + n, brief: 'a note', agent: id })),
    );
    const fleet = await rig.fleet({ ships: SHIPS, missions });
    const printed = [await fleet.ok('run', 'claude1', 'codex1'), await fleet.ok('quota', '--json')];
    assert.deepEqual(credentials().sort(), logins.map(({ credential }) => credential).sort());

    const served = model.requests.length;
    rmSync(join(logins[0].configDir, '.credentials.json'));
    rmSync(join(logins[1].configDir, 'auth.json'));
    for (const expected of [/signed out/, /lost its subscription login.*use_metered/]) {
      printed.push(await fleet.fails(1, 'run', '--json'));
      for (const id of ['claude2', 'codex2']) assert.match((await fleet.mission(id)).reason, expected);
    }
    assert.equal(model.requests.length, served);

    const stored = [join(fleet.folder, '.git/fleet'), join(sandbox.fleetHome, 'ledger')].flatMap(contentsOf);
    const everything = [...printed, await fleet.ok('logs', 'claude1'), ...stored].join('\n');
    assert.match(everything, /I found •••/);
    for (const secret of [...Object.values(KEYS), ...credentials()]) assert.ok(!everything.includes(secret));
  });

  it('sends nothing when a key has taken the place of a subscription that it knew', async () => {
    const { sandbox } = rig;
    const fleet = await rig.fleet(
      { ships: SHIPS, missions: SHIPS.map(({ id }) => ({ id, brief: 'a note', agent: id })) },
      { '.claude/settings.json': JSON.stringify({ apiKeyHelper: `echo ${KEYS.ANTHROPIC_API_KEY}` }) },
    );
    await fleet.ok('quota');
    const auth = { auth_mode: 'apikey', OPENAI_API_KEY: KEYS.OPENAI_API_KEY };
    sandbox.write(sandbox.logins.codex.configDir, { 'auth.json': JSON.stringify(auth) });
    await fleet.fails(1, 'run');
    assert.deepEqual(credentials(), []);
    for (const { reason } of (await fleet.status()).missions) assert.match(reason, /bill an API key instead/);
  });

  it('reads each account in its own folder, and passes over the spent, signed-out and missing', async () => {
    const { model, sandbox } = rig;
    const [spent, roomy] = ['spent', 'roomy'].map((name) => sandbox.addLogin('codex', name));
    model.setQuota(spent, { usedPercent: 100, resetAt: fromNow(HOUR) });
    model.setQuota(roomy, { usedPercent: 30, resetAt: fromNow(HOUR) });
    sandbox.env.CODEX_HOME = spent.configDir;
    model.script('a note', [write('note.txt', 'note\n')]);
    const fleet = await rig.fleet({
      ships: [
        { id: 'missing', adapter: 'codex', config_dir: '~/nowhere' },
        shipOn('new', sandbox.addLogin('codex', 'new', { signedIn: false })),
        shipOn('spent', spent),
        shipOn('roomy', roomy),
      ],
      missions: [{ id: 'M1', brief: 'a note' }],
    });

    assert.match(
      await fleet.ok('quota'),
      /Quota unknown[^]*Quota unknown[^]*100% used[^]*30% used · resets in/,
    );
    const plan = await fleet.ok('run', '--dry-run');
    assert.match(plan, /M1 +On roomy/);
    assert.match(plan, /missing cannot work: .*nowhere, does not exist/);
    assert.match(plan, /new cannot work: .*signed out.*codex login/);
    assert.match(plan, /spent has used 100% of its 5-hour quota; it resets at \d\d:\d\d/);
    assert.deepEqual(model.requests, []);
    await fleet.ok('run');
    assert.deepEqual(credentials(), [roomy.credential]);
  });

  it('leaves an expired login, waits out an overload, and restarts an agent that was killed', async () => {
    const { model } = rig;
    const pause = hold();
    const onCodex = [fail('overloaded', { times: 1 }), write('a.txt', 'a\n'), pause, write('b.txt', 'b\n')];
    model.script('a rough night', ({ vendor }) => (vendor === 'codex' ? onCodex : [fail('auth')]));
    const fleet = await rig.fleet({ ships: SHIPS, missions: [{ id: 'M1', brief: 'a rough night' }] });
    await fleet.ok('quota');
    const running = fleet.start('run');
    await pause.reached;
    await fleet.kill(/vendor\/.*codex app-server/);
    const endings = async () => (await fleet.events('M1')).filter(({ type }) => type === 'run-ended');
    await eventually(async () => (await endings()).length === 3);
    pause.release();
    await expectExit(0, running);

    const [expired, overloaded, killed] = await endings();
    assert.match(expired.reason, /refused.*claude auth login/);
    assert.match(overloaded.reason, /overload|capacity/i);
    assert.match(killed.reason, /ended by SIGKILL|exited early/);
    const [, retry] = model.requests.filter(({ vendor }) => vendor === 'codex');
    assert.ok(retry.time >= overloaded.at + 5000);
    const [claude, codex] = (await fleet.status()).ships;
    assert.deepEqual([claude.problem, claude.out, codex.out], [expired.reason, undefined, undefined]);
    assert.deepEqual([claude.signedOut, codex.signedOut], [true, undefined]);
  });
});

function contentsOf(folder: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
}
