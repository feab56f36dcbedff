import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { eventually } from '../rig/index.ts';
import { TestFleet, useRig } from './harness.ts';
import { SCRIPT_AGENT, scriptShip } from './script-agent.ts';

const json = async (fleet: TestFleet, ...args: string[]) =>
  JSON.parse((await fleet.start(...args, '--json')).stdout);

describe('fleet clean', () => {
  const rig = useRig({ installed: [] });

  it('frees all that is safe, and a stray folder only on request', async () => {
    const ids = ['merged', 'squashed', 'extended', 'edited', 'open'];
    const fleet = await rig.fleet(
      {
        ships: [scriptShip('sh', { slots: 2 })],
        verify: 'true',
        worktree: { spares: 1 },
        missions: ids.map((id) => ({
          id,
          brief: `echo ${id} > ${id}.txt; head -c 5000000 /dev/zero > big.bin`,
        })),
      },
      { ...SCRIPT_AGENT, '.gitignore': 'big.bin\n' },
    );
    await fleet.ok('run');
    const before = Object.fromEntries((await fleet.status()).missions.map((it) => [it.id, it]));
    await fleet.ok('merge', 'merged');
    await fleet.ok('merge', '--squash', 'squashed', 'extended');
    await eventually(() => !existsSync(before.extended.worktree));
    const later = await fleet.git('commit-tree', '-p', 'fleet/extended', '-m', 'Later', 'main^{tree}');
    await fleet.git('update-ref', 'refs/heads/fleet/extended', later);
    rig.sandbox.write(before.edited.worktree, { 'notes.txt': 'Only here.' });
    await fleet.git('merge', '--no-edit', 'fleet/edited');

    const root = join(rig.sandbox.fleetHome, 'worktrees');
    const stray = join(root, 'forgotten');
    rig.sandbox.write(stray, { 'old.bin': Buffer.alloc(1000) });
    symlinkSync(fleet.folder, join(stray, 'link'));
    await fleet.git('init', '--quiet', join(root, 'mine'));
    for (const id of ['merged', 'open']) utimesSync(before[id].transcript, 0, 0);

    const { items } = await json(fleet, 'clean', '--dry-run');
    assert.ok(items.find(({ path }) => path === before.open.worktree).bytes > 5_000_000);
    assert.match(await fleet.ok('clean'), /forgotten \(.*name it to remove it\)/);
    const slots = ['open', 'edited'].map((id) => basename(dirname(before[id].worktree)));
    assert.deepEqual(readdirSync(root).sort(), [...slots, 'forgotten', 'mine'].sort());
    const branches = () => fleet.git('branch', '--list', 'fleet/*', '--format=%(refname:lstrip=3)');
    assert.equal(await branches(), 'edited\nextended\nopen');
    assert.deepEqual(
      ids.filter((id) => !existsSync(before[id].transcript)),
      ['merged'],
    );

    const refused = await fleet.fails(1, 'clean', before.edited.worktree, join(root, 'mine'), stray);
    assert.match(refused, /not saved: notes\.txt/);
    assert.match(await fleet.fails(2, 'clean', fleet.folder), /is nothing that Fleet cleans/);
    rmSync(join(before.edited.worktree, 'notes.txt'));
    await fleet.ok('clean');
    assert.equal(await branches(), 'extended\nopen');

    // This schedules and starts no mission, so it makes no spare.
    await fleet.ok('run');
    assert.deepEqual(readdirSync(root).sort(), [slots[0], 'mine'].sort());
    assert.equal(fleet.read('README.md'), '# Sample\n');
    assert.equal((await fleet.git('worktree', 'list')).split('\n').length, 2);
    await fleet.ok('merge');
  });
});

describe('fleet report', () => {
  const rig = useRig({ installed: [] });

  it("says what happened, with the agents' words as text", async () => {
    const missions = [
      { id: 'good', brief: "echo x > x; echo '<img src=x> ![a](https://example.test) | *b*'" },
      { id: 'bad', brief: 'true' },
    ];
    const fleet = await rig.fleet({ ships: [scriptShip('sh')], missions }, SCRIPT_AGENT);
    assert.match(await fleet.ok('report'), /Nothing has happened/);
    await fleet.fails(1, 'run');

    const { markdown } = await json(fleet, 'report', '--since', '8h');
    assert.match(markdown, /## Failed\n\n- \*\*bad\*\*: The agent changed nothing/);
    assert.ok(
      markdown.includes('unverified. \\<img src=x\\> !\\[a\\](https\\://example.test) \\| \\*b\\*'),
      markdown,
    );
    assert.match(markdown, /^\| sh \| 3k \| unknown \|$/m);
    assert.match(await fleet.ok('report', '--since', '0m'), /Nothing has happened/);
    assert.match(await fleet.fails(2, 'report', '--since', 'lunch'), /such as 30m/);
  });
});

describe('fleet doctor', () => {
  const rig = useRig({ installed: ['claude-code', 'codex'], signedIn: ['claude-code'] });

  it('checks the agents without a repository, and each ship with one', async () => {
    const nowhere = new TestFleet(rig.sandbox, rig.sandbox.home);
    const { git, agents } = await json(nowhere, 'doctor');
    const [claude, codex, amp] = ['claude-code', 'codex', 'amp'].map((name) =>
      agents.find((it) => it.adapter === name),
    );
    for (const { version } of [git, claude, codex]) assert.match(version, /^\d+\.\d+\.\d+$/);
    assert.deepEqual(
      [claude.auth.mode, claude.problem, basename(claude.path)],
      ['subscription', undefined, 'claude'],
    );
    assert.deepEqual(codex.remedy, { kind: 'sign-in', command: 'codex login' });
    assert.deepEqual([amp.path, amp.remedy.kind], [undefined, 'install']);

    const fleet = await rig.fleet({
      ships: [{ id: 'main' }, { id: 'work', adapter: 'codex', account: 'work' }],
    });
    const printed = await fleet.fails(1, 'doctor');
    assert.match(printed, /^main .* ready +subscription/m);
    assert.match(printed, /^work .*CODEX_HOME=".*work" codex login/m);
  });
});
