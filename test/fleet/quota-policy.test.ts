// Policies and odd readings, with an adapter whose quota and failures the test writes down.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../rig/index.ts';
import { expectExit, useRig } from './harness.ts';

/** Acts out `~/<account>.json`, and lists each call in `~/calls`. */
const ADAPTER = `
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';

const home = process.env.HOME;
const part = ({ label }) => JSON.parse(readFileSync(home + '/' + label + '.json', 'utf8'));
const note = (call, { label }) => appendFileSync(home + '/calls', call + ' ' + label + '\\n');
function forever() {
  appendFileSync(home + '/calls', 'hung ' + process.pid + '\\n');
  return new Promise(() => setInterval(() => {}, 1000));
}
let hasRun = false;

async function turn(call, { account, cwd, onEvent, signal }) {
  const { result, events = [], hangs } = part(account);
  hasRun = true;
  writeFileSync(cwd + '/' + account.label + '.txt', call);
  onEvent({ type: 'session', conversationId: account.label });
  note(call, account);
  events.forEach(onEvent);
  if (hangs && !signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
  return { vendor: 'scripted', conversationId: account.label, text: 'Done.', status: 'ok', ...result };
}

export default {
  vendor: 'scripted',
  capabilities: { resume: true, steer: 'none', peerMesh: false, quota: true, stream: false },
  async authStatus(account) {
    const { mode = 'subscription' } = part(account);
    return mode === 'hangs' ? forever() : { loggedIn: true, mode };
  },
  availableModels: async (account) => (part(account).models === 'hangs' ? forever() : []),
  async quota(account) {
    const { quota = null, quotaAfterRun = quota } = part(account);
    note('quota', account);
    if (quota === 'throws') throw new Error('Too many requests');
    return quota === 'hangs' ? forever() : hasRun ? quotaAfterRun : quota;
  },
  run: (task) => turn('run', task),
  resume: (id, message, options) => turn('resume', options),
};
`;

const HOUR = 3_600_000;
const M1 = { id: 'M1', brief: 'do it' };

const fromNow = (ms: number) => new Date(Date.now() + ms).toISOString();
const limit = (resetAt?: string) => ({
  result: { status: 'error', failure: { kind: 'limit', message: 'Out of quota.', resetAt } },
});
const meter = (usedPercent: number, fields = {}, allowed = usedPercent < 100) => ({
  vendor: 'scripted',
  allowed,
  windows: [{ label: '5-hour', usedPercent, resetAt: fromNow(HOUR), ...fields }],
});

describe('routing', () => {
  const rig = useRig();

  function script(parts) {
    for (const [account, part] of Object.entries(parts))
      rig.sandbox.write(rig.sandbox.home, { [`${account}.json`]: JSON.stringify(part) });
  }

  /** A ship for each part, on an account of the same name. */
  function unprobedFleetOf(parts, config = {}) {
    script(parts);
    rig.sandbox.write(rig.sandbox.root, { 'scripted.mjs': ADAPTER });
    const ships = Object.keys(parts).map((id) => ({ id, account: id, adapter: '../scripted.mjs' }));
    return rig.fleet({ ships, missions: [M1], ...config });
  }

  /** With the readings taken, so that no wait for one can run out on a busy machine. */
  async function fleetOf(parts, config = {}) {
    const fleet = await unprobedFleetOf(parts, config);
    await fleet.ok('quota');
    return fleet;
  }

  function calls(pattern = /^(run|resume)/) {
    const path = join(rig.sandbox.home, 'calls');
    const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
    return lines.filter((line) => pattern.test(line));
  }

  /** Runs until M1 waits for quota, stops it there, and returns how it waited. */
  async function runUntilWaiting(fleet) {
    const running = fleet.start('run');
    const waiting = await eventually(async () => {
      const mission = await fleet.mission('M1');
      return mission.waitsForQuota && mission;
    });
    await fleet.ok('stop', 'M1');
    await expectExit(1, running);
    return waiting;
  }

  it('tries each account once, holds dependants back, and tells other repositories', async () => {
    const [sooner, later] = [fromNow(HOUR), fromNow(2 * HOUR)];
    const parts = { a: limit(later), b: limit(sooner) };
    const fleet = await fleetOf(parts, { missions: [M1, { id: 'M2', brief: 'next', depends: 'M1' }] });
    const { reason, waitsForQuota, worktree } = await runUntilWaiting(fleet);
    assert.match(reason, /^Waits for quota: b has hit its limit; it resets at/);
    assert.equal(waitsForQuota, Date.parse(sooner));
    assert.ok(existsSync(join(worktree, 'a.txt')));

    const elsewhere = await fleetOf(parts);
    assert.equal((await runUntilWaiting(elsewhere)).waitsForQuota, Date.parse(sooner));
    assert.deepEqual(calls(), ['run a', 'run b']);

    script({ a: {} });
    await elsewhere.ok('run', '--anyway');
    assert.deepEqual(calls().slice(2), ['run a']);
  });

  it('waits for a subscription rather than pay, until use_metered says otherwise', async () => {
    const fleet = await fleetOf({ paid: { mode: 'api-key' }, plan: limit() });
    assert.match((await runUntilWaiting(fleet)).reason, /plan has hit its limit; no reset time is known/);
    assert.match(await fleet.ok('run', '--dry-run'), /paid is metered, and policy\.use_metered is off/);
    assert.deepEqual(calls(), ['run plan']);

    fleet.write({ '.fleet/config.local.yml': 'policy: { use_metered: true }' });
    await fleet.ok('run');
    assert.deepEqual(calls(), ['run plan', 'run paid']);
  });

  it('stays put with on_limit: wait, until the user moves it', async () => {
    const fleet = await fleetOf({ a: limit(fromNow(HOUR)), b: {} }, { policy: { on_limit: 'wait' } });
    assert.match((await runUntilWaiting(fleet)).reason, /^Waits for quota: a /);
    assert.match(await fleet.fails(2, 'move', 'M1', 'c'), /no enabled ship "c".*a, b/);
    await fleet.ok('move', 'M1', 'b');
    assert.deepEqual(calls(), ['run a', 'run b']);
    assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/M1'), 'a.txt\nb.txt');
  });

  it('stops with on_limit: stop', async () => {
    const fleet = await fleetOf({ a: limit(fromNow(HOUR)), b: {} }, { policy: { on_limit: 'stop' } });
    await fleet.fails(1, 'run');
    await fleet.until('M1', { state: 'stopped', reason: 'Out of quota.' });
    assert.deepEqual(calls(), ['run a']);
  });

  it('moves a running mission by hand, even to a metered ship', async () => {
    const fleet = await fleetOf({ a: { hangs: true }, paid: { mode: 'api-key' } });
    const running = fleet.start('run');
    await eventually(() => calls().length === 1);
    await fleet.ok('move', 'M1', 'paid');
    await running;
    assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/M1'), 'a.txt\npaid.txt');
  });

  it('takes paid overage for a limit, and so a plain error that the meter explains', async () => {
    const events = [
      { type: 'quota', quota: meter(100) },
      { type: 'tool-result', id: '1', ok: true },
    ];
    const fleet = await fleetOf({
      overage: { events, hangs: true },
      vague: { result: { status: 'error', text: 'Oops' }, quotaAfterRun: meter(100) },
      last: {},
    });
    await fleet.ok('run');
    assert.deepEqual(calls(), ['run overage', 'run vague', 'run last']);
  });

  it('starts no further turn on an account that the last one used up', async () => {
    const parts = { a: { events: [{ type: 'quota', quota: meter(100) }] }, b: {} };
    await (await fleetOf(parts, { verify: 'test -f b.txt || test ! -f a.txt' })).ok('run');
    assert.deepEqual(calls(), ['run a', 'run b']);
  });

  it('weighs the quota that it has read', async () => {
    const parts = { unknown: {}, low: { quota: meter(80) }, high: { quota: meter(20) } };
    await (await fleetOf(parts, { policy: { strategy: 'most-quota' } })).ok('run');
    assert.deepEqual(calls(), ['run high']);
  });

  for (const [what, parts, ship] of [
    ['its quota and models', { a: { quota: 'hangs', models: 'hangs' } }, 'a'],
    ['its sign-in', { a: { mode: 'hangs' } }, 'a'],
    ["another ship's sign-in", { a: { mode: 'hangs' }, b: {} }, 'b'],
    ['its sign-in, beside a metered ship', { paid: { mode: 'api-key' }, a: { mode: 'hangs' } }, 'a'],
  ] as const) {
    it(`starts a mission while the probe of ${what} still hangs, and leaves no process behind`, async () => {
      const fleet = await unprobedFleetOf(
        { ...parts, [ship]: { ...parts[ship], hangs: true } },
        { policy: { strategy: 'most-quota' } },
      );
      const running = fleet.start('run');
      await eventually(() => calls().length > 0);
      const firstHung = await eventually(() => calls(/^hung/)[0]);
      assert.ok(process.kill(Number(firstHung.split(' ')[1]), 0));
      await fleet.ok('stop', 'M1');
      await expectExit(1, running);
      assert.deepEqual(calls(), [`run ${ship}`]);
      assert.deepEqual(await rig.sandbox.processes(), []);
    });
  }

  it('says why it waits when either of two silent ships may be the metered one', async () => {
    const fleet = await unprobedFleetOf({ a: { mode: 'hangs' }, b: { mode: 'hangs' } });
    const running = fleet.start('run');
    await fleet.until('M1', { reason: 'Checking b first, since a may be billed by the token' });
    await fleet.ok('stop', 'M1');
    await expectExit(1, running);
    assert.deepEqual(calls(), []);
  });

  it('leaves a source that throttles alone, from any repository, and works on', async () => {
    const config = { policy: { strategy: 'most-quota' } };
    await fleetOf({ a: { quota: 'throws' } }, config);
    const elsewhere = await fleetOf({ a: { quota: 'throws' } }, config);
    await elsewhere.ok('run');
    assert.match(await elsewhere.ok('quota'), /Quota unknown/);
    assert.deepEqual(calls(/^quota/), ['quota a']);
  });

  it('makes sense of odd readings', async () => {
    const fleet = await fleetOf({
      over: { quota: meter(130) },
      undated: { quota: meter(100, { resetAt: 'soon' }) },
      stale: { quota: meter(100, { resetAt: fromNow(-HOUR) }) },
      opus: { quota: meter(100, { model: 'opus' }, true) },
    });
    const plan = await fleet.ok('run', '--dry-run');
    assert.match(plan, /over has used 100% of its 5-hour quota; it resets at/);
    assert.match(plan, /undated has used 100% .*no reset time is known, so Fleet tries again at/);
    assert.match(plan, /stale can take it, and its quota is unknown/);
    assert.match(plan, /opus can take it/);
    assert.doesNotMatch(await fleet.ok('quota'), /NaN|Invalid|\b0%|130/);
  });
});
