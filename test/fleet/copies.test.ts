import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { commands, mission, useShellRig } from './shell-rig.ts';

const SETUP = 'mkdir -p deps; echo "$FLEET_MISSION_ID" > deps/made-for';
const FILES = { '.gitignore': 'deps\n*.log\n.env\n', 'lock.txt': '1\n' };

describe('copied files in spares, recycled worktrees and the dock', () => {
  const rig = useShellRig();

  it('sets a spare up again once a copied file among its inputs has changed', async () => {
    const worktree = { setup: 'cp .env made.log', setup_inputs: ['.env'], spares: 1 };
    const missions = [mission('first', 'touch a'), mission('M', 'cp made.log seen.txt')];
    const fleet = await rig.fleet({ worktree, missions }, { ...FILES, '.worktreeinclude': '.env\n' });
    fleet.write({ '.env': 'MODE=old\n' });
    await fleet.ok('run', 'first').then(rig.quiet);
    fleet.write({ '.env': 'MODE=new\n' });
    await fleet.ok('run', 'M');
    assert.equal(await fleet.git('show', 'fleet/M:seen.txt'), 'MODE=new');
  });

  it('gives a mission a new copy of a file that the user edited in its spare, and keeps the edit', async () => {
    const missions = ['A', 'B'].map((id) => mission(id, `cp .env ${id}.txt`));
    const fleet = await rig.fleet(
      { worktree: { spares: 0 }, missions },
      { ...FILES, '.worktreeinclude': '.env\n' },
    );
    fleet.write({ '.env': 'MODE=usual\n' });
    await fleet.ok('run', 'A').then(rig.quiet);
    const { worktree: used } = await fleet.mission('A');
    fleet.configure({ ships: [rig.ship()], worktree: { spares: 1 }, missions });
    await fleet.ok('merge', 'A').then(rig.quiet);
    rig.sandbox.write(used, { '.env': 'MODE=from an old tab\n' });
    await fleet.ok('run', 'B');

    const { worktree, warnings } = await fleet.mission('B');
    assert.equal(worktree, used);
    assert.equal(await fleet.git('show', 'fleet/B:B.txt'), 'MODE=usual');
    const [, folder] = /which are in (\S+)/.exec(warnings[0]);
    assert.equal(readFileSync(join(folder, '.env'), 'utf8'), 'MODE=from an old tab\n');
  });

  it('takes a copied file out of a spare once it is no longer listed', async () => {
    const missions = [mission('A', 'test -f .env && echo > a'), mission('B', 'test -f .env || echo > b')];
    const fleet = await rig.fleet({ worktree: { spares: 1 }, missions }, FILES);
    fleet.write({ '.env': 'TOKEN=withdrawn\n', '.worktreeinclude': '.env\n' });
    await fleet.ok('run', 'A').then(rig.quiet);
    fleet.write({ '.worktreeinclude': '!.env\n' });
    await fleet.ok('run', 'B');
    assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/B'), 'b');
  });

  it('lets no copy in an ignored folder outlast its mission', async () => {
    const config = (spares) => ({
      worktree: { setup: SETUP, setup_inputs: ['lock.txt'], spares },
      missions: [mission('A', 'cp local/key.pem a.txt')],
    });
    const fleet = await rig.fleet(config(1), { ...FILES, '.gitignore': 'deps\nlocal\n.worktreeinclude\n' });
    fleet.write({ 'local/key.pem': 'key\n', '.worktreeinclude': 'local/*.pem\n' });
    await fleet.ok('run').then(rig.quiet);
    const { worktree } = await fleet.mission('A');
    fleet.write({ '.worktreeinclude': '' });
    fleet.configure({ ships: [rig.ship()], ...config(2) });
    await fleet.ok('merge', 'A').then(rig.quiet);
    assert.ok(existsSync(join(worktree, 'deps')) && !existsSync(join(worktree, 'local/key.pem')));
  });

  it('lets a mission change a file that was committed after its spare got a copy', async () => {
    const missions = [mission('A', 'echo > a'), mission('B', 'echo MORE=1 >> .env')];
    const fleet = await rig.fleet(
      { worktree: { spares: 1 }, missions },
      { ...FILES, '.worktreeinclude': '.env\n' },
    );
    fleet.write({ '.env': 'MODE=1\n' });
    await fleet.ok('run', 'A').then(rig.quiet);
    await fleet.git('add', '--force', '.env');
    await fleet.git('commit', '--message', 'Share it');
    await fleet.ok('run', 'B');
    await fleet.ok('merge', 'B');
    assert.equal(fleet.read('.env'), 'MODE=1\nMORE=1\n');
  });

  it('verifies a merge with a new copy, although the last verify changed it', async () => {
    const verify = 'cat .env > "$HOME/seen"; echo TOUCHED=1 >> .env';
    const missions = ['A', 'B'].map((id) => mission(id, `echo > ${id}.txt`));
    const fleet = await rig.fleet({ verify, missions }, { ...FILES, '.worktreeinclude': '.env\n' });
    fleet.write({ '.env': 'MODE=old\n' });
    await fleet.ok('run');
    await fleet.commit({ 'later.md': '' });
    await fleet.ok('merge', 'A');
    fleet.write({ '.env': 'MODE=new\n' });
    await fleet.ok('merge', 'B');
    assert.equal(readFileSync(join(rig.sandbox.home, 'seen'), 'utf8'), 'MODE=new\n');
  });

  describe('with a setup that adds to a copied file', () => {
    const setup = `echo "PORT=$FLEET_PORT" >> .env; ${SETUP}`;
    const seeing = (id) => mission(id, `cp .env ${id}.txt`);
    async function withSpare(more = {}, own: object = { '.env': 'KEY=old\n' }) {
      const worktree = { setup, setup_inputs: ['lock.txt'], spares: 1 };
      const missions = ['A', 'B', 'C'].map(seeing);
      const files = { ...FILES, '.worktreeinclude': '.env\n' };
      const fleet = await rig.fleet({ worktree, missions, ...more }, files);
      fleet.write(own);
      await fleet.ok('run', 'A').then(rig.quiet);
      return fleet;
    }

    it('gives a mission the copy of today, with the addition', async () => {
      const fleet = await withSpare();
      fleet.write({ '.env': 'KEY=new\n' });
      await fleet.ok('run', 'B');
      assert.equal(await fleet.git('show', 'fleet/B:B.txt'), 'KEY=new\nPORT=20020');
    });

    it('makes the addition once, however often it runs', async () => {
      const fleet = await withSpare();
      await fleet.commit({ 'lock.txt': '2\n' });
      await fleet.ok('run', 'B');
      assert.equal(readFileSync(join((await fleet.mission('B')).worktree, 'deps/made-for'), 'utf8'), 'B\n');
      assert.equal(await fleet.git('show', 'fleet/B:B.txt'), 'KEY=old\nPORT=20020');
    });

    it('follows the original as it comes, goes and comes back', async () => {
      const fleet = await withSpare({}, {});
      const seenAfter = async (files, ...command) => {
        fleet.write(files);
        await fleet.ok(...command);
        return fleet.git('show', 'fleet/B:B.txt');
      };
      const resume = ['resume', 'B', commands('cp .env B.txt')];
      assert.equal(await seenAfter({ '.env': 'KEY=mine\n' }, 'run', 'B'), 'KEY=mine\nPORT=20020');
      assert.equal(await seenAfter({ '.worktreeinclude': '!.env\n' }, ...resume), 'PORT=20020');
      assert.equal(await seenAfter({ '.worktreeinclude': '.env\n' }, ...resume), 'KEY=mine\nPORT=20020');
    });

    it('runs again for a new original of a copy that it moves away', async () => {
      const worktree = { setup: 'mv .env env.log', setup_inputs: ['lock.txt'], spares: 1 };
      const missions = ['A', 'B'].map((id) => mission(id, `cp env.log ${id}.txt`));
      const fleet = await withSpare({ worktree, missions });
      fleet.write({ '.env': 'KEY=new\n' });
      await fleet.ok('run', 'B');
      assert.equal(await fleet.git('show', 'fleet/B:B.txt'), 'KEY=new');
    });

    it('masks the secrets of a copy that it moved away in a spare', async () => {
      const worktree = { setup: 'mv .env env.log', setup_inputs: ['lock.txt'], spares: 1 };
      const missions = [mission('A', 'echo > a'), { ...mission('B', 'echo > b'), verify: 'cat env.log' }];
      const fleet = await withSpare({ worktree, missions }, { '.env': 'API_TOKEN=made-up-4711-secret\n' });
      await fleet.ok('run', 'B');
      const said = JSON.stringify(await fleet.events('B'));
      assert.ok(said.includes('API_TOKEN=') && !said.includes('made-up-4711-secret'));
    });

    it('keeps a copy that the agent has edited, although setup ran on it again', async () => {
      const edit = mission('B', 'echo MINE=1 >> .env; echo 2 > lock.txt');
      const fleet = await withSpare({ verify: { command: 'true' }, missions: [seeing('A'), edit] });
      await fleet.ok('run', 'B');
      fleet.write({ '.env': 'KEY=new\n' });
      await fleet.ok('resume', 'B', commands('cp .env B.txt'));
      assert.match(await fleet.git('show', 'fleet/B:B.txt'), /^KEY=old\n.*\nMINE=1\nPORT/);
    });

    it('makes the addition again to a copy that the user edited in a spare', async () => {
      const fleet = await withSpare();
      rig.sandbox.write(rig.sandbox.fleetHome, {
        [`worktrees/2/${basename(fleet.folder)}/.env`]: 'KEY=stray\n',
      });
      await fleet.ok('run', 'B');
      assert.equal(await fleet.git('show', 'fleet/B:B.txt'), 'KEY=old\nPORT=20020');
    });

    it('makes the addition again after recycling', async () => {
      const fleet = await withSpare({ merge: { mode: 'auto' } });
      for (const id of ['B', 'C']) {
        await fleet.ok('run', id).then(rig.quiet);
        assert.match(fleet.read(`${id}.txt`), /^KEY=old\nPORT=\d+\n$/);
      }
      const { missions } = await fleet.status();
      assert.equal(missions[2].workedIn, missions[0].workedIn);
      assert.deepEqual(
        missions.flatMap(({ warnings = [] }) => warnings),
        [],
      );
    });
  });
});
