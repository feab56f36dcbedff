import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { hold, say, write } from '../rig/index.ts';
import { expectExit, SHIPS, useRig, type TestFleet } from './harness.ts';
import { SCRIPT_AGENT, scriptShip } from './script-agent.ts';

const answer = (...missions) => say(`Here it is.\n\n\`\`\`json\n${JSON.stringify({ missions })}\n\`\`\`\n`);

describe('fleet plan', () => {
  const rig = useRig();

  async function assertNothingLeft(fleet: TestFleet, ids: string[]) {
    assert.deepEqual(
      (await fleet.status()).missions.map(({ id }) => id),
      ids,
    );
    assert.equal(await fleet.git('for-each-ref', '--format=%(refname)'), 'refs/heads/main');
    assert.deepEqual(readdirSync(join(rig.sandbox.fleetHome, 'worktrees')), []);
  }

  for (const ship of SHIPS) {
    it(`sends a plan of ${ship.adapter}'s back until it is valid, and adds it to the config`, async () => {
      const fleet = await rig.fleet({});
      const before = `# Ours.\nships: [${JSON.stringify(ship)}]\nmissions:\n  - id: old # Stays.\n    brief: Old.\n`;
      await fleet.commit({ '.fleet/config.yml': before });
      rig.model.script('Add a limiter', [
        write('planted.txt', 'x'),
        answer({ id: 'api', brief: 'A.', verify: 'true' }),
      ]);
      rig.model.script('Unrecognized key', [answer({ id: 'OLD', brief: 'A.' })]);
      rig.model.script('There is already a mission', [
        answer(
          { id: 'api', brief: 'Fix #12.', depends: ['old'] },
          { id: 'docs', brief: 'Say so.', depends: ['api'] },
        ),
      ]);

      assert.match(
        await fleet.ok('plan', '--yes', 'Add a limiter'),
        /^\+ {2}- id: api$[^]*Added api, docs\./m,
      );
      assert.ok(fleet.read('.fleet/config.yml').startsWith(before));
      const { missions } = JSON.parse((await fleet.start('check', '--json')).stdout);
      assert.deepEqual(missions[1], { id: 'api', brief: 'Fix #12.', depends: ['old'], allow_empty: false });
      await assertNothingLeft(fleet, ['old', 'api', 'docs']);
    });
  }

  it('writes nothing unasked, on an answer that stays invalid, or when interrupted', async () => {
    const fleet = await rig.fleet({});
    rig.model.script('Audit how', [answer({ id: 'a', brief: 'A.' })]);
    assert.match(await fleet.ok('plan', '--template', 'security-audit'), /Nothing was written\. Pass --yes/);

    rig.model.script('Go round', [
      answer({ id: 'a', brief: 'A.', depends: ['b'] }, { id: 'b', brief: 'B.', depends: ['a'] }),
    ]);
    assert.match(await fleet.fails(1, 'plan', '--yes', 'Go round'), /no valid plan in 3 tries.*a → b → a/);

    const held = hold();
    rig.model.script('Think long', [held]);
    const planning = fleet.start('plan', '--yes', 'Think long');
    await held.reached;
    planning.kill('SIGINT');
    assert.match(await expectExit(1, planning), /The planner was stopped/);

    assert.match(await fleet.fails(2, 'plan'), /The goal is empty/);
    assert.match(await fleet.fails(2, 'plan', '--agent', 'nobody', 'x'), /No ship is or runs "nobody"/);
    assert.equal(await fleet.git('status', '--porcelain', '--ignored'), '');
    await assertNothingLeft(fleet, []);
  });
});

describe('fleet race', () => {
  const rig = useRig({ installed: [] });

  it('compares the entries, and makes the one that is kept the mission', async () => {
    const brief =
      'test $SHIP != broken && cat ground.txt > out.txt && echo $SHIP | tr - "\\n" >> out.txt && echo By $SHIP';
    const fleet = await rig.fleet(
      {
        ships: ['terse', 'very-long-winded', 'broken'].map((id) => scriptShip(id)),
        verify: 'test -f ground.txt',
        missions: [
          { id: 'ground', brief: 'echo ground > ground.txt' },
          { id: 'M', brief, depends: ['ground'] },
          { id: 'next', brief: 'cp out.txt next.txt', depends: ['M'] },
        ],
      },
      SCRIPT_AGENT,
    );
    assert.match(await fleet.fails(2, 'race', 'M', 'terse'), /two ships or more/);
    const { entries } = JSON.parse((await fleet.start('race', 'M', '--json')).stdout);
    assert.deepEqual(
      entries.map(({ id, state, verified, added, tokens }) => [id, state, verified, added, tokens]),
      [
        ['M@terse', 'done', true, 2, 1500],
        ['M@very-long-winded', 'done', true, 4, 1500],
        ['M@broken', 'failed', undefined, 0, 1500],
      ],
    );
    assert.match(await fleet.fails(1, 'run'), /M +idle .*Keep one of its entries/);

    const winner = await fleet.mission('M@very-long-winded');
    await fleet.ok('keep', winner.id);
    const { missions } = await fleet.status();
    assert.deepEqual(
      missions.map(({ id }) => id),
      ['ground', 'M', 'next'],
    );
    const { state, branch, worktree, conversationId } = missions[1];
    assert.deepEqual(
      [state, branch, worktree, conversationId],
      ['done', 'fleet/M', winner.worktree, winner.conversationId],
    );
    const saved = await fleet.git('for-each-ref', '--format=%(refname)', 'refs/fleet/saved/M-terse-*');
    assert.equal(await fleet.git('show', `${saved}:out.txt`), 'ground\nterse');
    assert.match(await fleet.fails(1, 'race', 'M'), /has run already/);

    await fleet.ok('run');
    await fleet.ok('merge');
    assert.equal(fleet.read('next.txt'), 'ground\nvery\nlong\nwinded\n');
  });
});
