import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ask, eventually, hold, say, shell, shellWithApproval, write } from '../rig/index.ts';
import { expectExit, SHIPS, useRig } from './harness.ts';

const STUBBORN = `trap '' TERM INT HUP
setsid sh -c "trap '' TERM; while :; do sleep 1; done" &
touch started
while :; do sleep 1; done
`;

for (const ship of SHIPS) {
  describe(`controlling a mission on ${ship.adapter}`, () => {
    const rig = useRig();
    const fleetWith = (brief, config = {}, files = {}) =>
      rig.fleet({ ships: [ship], missions: [{ id: 'M1', brief }], ...config }, files);
    const marking = (name) => shellWithApproval(`node -e "require('fs').writeFileSync('${name}', '')"`);

    it('steers within the same turn', async () => {
      rig.model.script('wait for it', [shell('sh wait.sh'), write('a.txt', 'a\n'), say('Finished.')]);
      const fleet = await fleetWith(
        'wait for it',
        { allow: ['sh *'] },
        { 'wait.sh': 'until [ -f go ]; do sleep 0.1; done' },
      );
      const running = fleet.start('run');
      const { worktree } = await fleet.until('M1', {
        activity: `${ship.id === 'codex' ? 'Shell' : 'Bash'} sh wait.sh`,
      });
      assert.match(await fleet.ok('steer', 'M1', 'use tabs'), /in this turn/);
      rig.sandbox.write(worktree, { go: '' });
      await expectExit(0, running);
      await rig.model.received('use tabs');
      const prompts = (await fleet.events('M1')).filter(({ type }) => type === 'prompt');
      assert.deepEqual(
        prompts.map(({ text, midRun }) => [text, midRun]),
        [
          ['wait for it', undefined],
          ['use tabs', true],
        ],
      );
    });

    it('stops every process, keeps the work, and resumes the same conversation', async () => {
      rig.model.script('dig in', [write('half.txt', 'half\n'), shellWithApproval('sh stubborn.sh')]);
      rig.model.script('wrap up', [write('rest.txt', 'rest\n')]);
      const fleet = await fleetWith('dig in', { allow: ['sh *'] }, { 'stubborn.sh': STUBBORN });
      const running = fleet.start('run');
      const { worktree, conversationId } = await eventually(async () => {
        const mission = await fleet.mission('M1');
        return existsSync(join(mission.worktree, 'started')) && mission;
      });

      await fleet.ok('stop', 'M1');
      assert.deepEqual(
        (await rig.sandbox.processes()).filter(({ command }) => !command.includes('fleet.js')),
        [],
      );
      await expectExit(1, running);
      assert.equal((await fleet.mission('M1')).state, 'stopped');
      assert.equal(
        await fleet.git(
          'show',
          `${await fleet.git('for-each-ref', '--format=%(refname)', 'refs/fleet')}:half.txt`,
        ),
        'half',
      );

      await fleet.ok('resume', 'M1', 'wrap up');
      await fleet.until('M1', { state: 'done', worktree, conversationId });
      assert.match((await rig.model.received('wrap up')).userText, /dig in/);
      assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/M1'), 'half.txt\nrest.txt\nstarted');
    });

    it('runs an approved command, and not a denied one', async () => {
      rig.model.script('ask twice', [marking('denied'), marking('approved')]);
      const fleet = await fleetWith('ask twice');
      const running = fleet.start('run');
      await fleet.until('M1', { state: 'needs-input' });
      assert.match(await fleet.ok('status'), /M1 asks: .*'denied'/);
      await fleet.ok('deny', 'M1', 'not that one');
      await eventually(async () => (await fleet.ok('status')).includes("'approved'"));
      await fleet.ok('approve', 'M1');
      await expectExit(0, running);
      assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/M1'), 'approved');
      await rig.model.received('not that one');
      assert.match(await fleet.fails(1, 'approve', 'M1'), /not waiting/);
    });

    it('asks only once for a command that is always allowed', async () => {
      rig.model.script('same again', [marking('made'), marking('made')]);
      const fleet = await fleetWith('same again');
      const running = fleet.start('run');
      await fleet.until('M1', { state: 'needs-input' });
      await fleet.ok('approve', 'M1', '--always');
      await expectExit(0, running);
      assert.match(await fleet.ok('new', 'same again', '--unattended'), /done/);
    });

    it('refuses when unattended, and lists what it refused', async () => {
      rig.model.script('try it', [marking('refused'), write('a.txt', 'a\n')]);
      const fleet = await fleetWith('try it');
      assert.match(await fleet.ok('run', '--unattended'), /M1 was refused: .*'refused'/);
      assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/M1'), 'a.txt');
    });

    it("passes on the answer to an agent's question", async () => {
      rig.model.script('pick one', [ask('Which colour?', ['Red', 'Blue']), write('a.txt', 'a\n')]);
      const fleet = await fleetWith('pick one');
      const running = fleet.start('run');
      await fleet.until('M1', { state: 'needs-input' });
      assert.match(await fleet.fails(2, 'approve', 'M1'), /asks a question/);
      await fleet.ok('approve', 'M1', 'Turquoise');
      await expectExit(0, running);
      await rig.model.received('Turquoise');
    });

    it('starts a new conversation from a hand-over when the old one is lost', async () => {
      rig.model.script('begin it', ({ userText }) => [
        userText.includes('then end') ? write('end.txt', 'end\n') : write('begun.txt', 'the first part\n'),
      ]);
      const fleet = await fleetWith('begin it');
      await fleet.ok('run');
      for (const folder of ['.claude/projects', '.codex/sessions'])
        rmSync(join(rig.sandbox.home, folder), { recursive: true, force: true });
      await fleet.ok('resume', 'M1', 'then end');
      assert.match((await rig.model.received('then end')).userText, /begin it[^]*\+the first part/);
      assert.equal(await fleet.git('diff', '--name-only', 'main', 'fleet/M1'), 'begun.txt\nend.txt');
    });
  });
}

describe('controlling a fleet', () => {
  const rig = useRig();

  it('delivers a message that comes during verify before the mission is done', async () => {
    rig.model.script('do it', [write('a.txt', 'a\n')]);
    rig.model.script('one more', [write('b.txt', 'b\n')]);
    const fleet = await rig.fleet({
      verify: 'until [ -f "$HOME/go" ]; do sleep 0.1; done',
      missions: [{ id: 'M1', brief: 'do it' }],
    });
    const running = fleet.start('run');
    await fleet.until('M1', { phase: 'verify' });
    assert.match(await fleet.ok('steer', 'M1', 'one more'), /when this turn ends/);
    rig.sandbox.write(rig.sandbox.home, { go: '' });
    await expectExit(0, running);
    assert.ok((await fleet.files('fleet/M1')).includes('b.txt'));
  });

  it('lends the slot of a mission that waits for the user', async () => {
    rig.model.script('ask first', [shellWithApproval('node -e 1'), write('a.txt', 'a\n')]);
    rig.model.script('just do', [write('b.txt', 'b\n')]);
    const fleet = await rig.fleet({
      missions: [
        { id: 'asks', brief: 'ask first' },
        { id: 'works', brief: 'just do' },
      ],
    });
    const running = fleet.start('run');
    await fleet.until('works', { state: 'done' });
    await fleet.until('asks', { state: 'needs-input' });
    await fleet.ok('approve', 'asks');
    await expectExit(0, running);
  });

  it('gives a mission the environment of the command that queued it', async () => {
    const pause = hold();
    rig.model.script('take long', [pause]);
    rig.model.script('just do', [write('b.txt', 'b\n')]);
    const missions = [
      { id: 'host', brief: 'take long' },
      { id: 'guest', brief: 'just do', verify: 'test "$FROM" = guest' },
    ];
    const fleet = await rig.fleet({ ships: [{ ...SHIPS[0], slots: 2 }], missions });
    fleet.start('run', 'host');
    await pause.reached;
    rig.sandbox.env.FROM = 'guest';
    await fleet.ok('run', 'guest');
  });

  it('does not take a star in setup for an allow pattern, nor answer a request that was not meant', async () => {
    rig.model.script('stretch it', [shellWithApproval('node -e 1 anything')]);
    const fleet = await rig.fleet({
      worktree: { setup: 'node -e 1 *' },
      missions: [{ id: 'M1', brief: 'stretch it' }],
    });
    fleet.start('run');
    const { requests } = await fleet.until('M1', { state: 'needs-input' });
    assert.match(
      await fleet.fails(1, 'approve', 'M1', '--request', 'earlier'),
      /not waiting for that answer/,
    );
    await fleet.ok('deny', 'M1', '--request', requests[0].id);
  });

  it("spends no turn when the vendor's interface fails on a mission that is done", async () => {
    rig.model.script('just do', [write('b.txt', 'b\n')]);
    rig.sandbox.write(rig.sandbox.bin, {
      wrapper: '#!/bin/sh\ncase "$1" in --resume=*) touch mine.txt; exit 3;; esac\nexec claude "$@"\n',
    });
    const fleet = await rig.fleet({
      ships: [{ ...SHIPS[0], command: 'wrapper' }],
      missions: [{ id: 'M1', brief: 'just do' }],
    });
    await fleet.ok('run');
    const turns = rig.model.requests.length;
    assert.match(await fleet.fails(1, 'takeover', 'M1'), /ended with exit code 3/);
    await fleet.until('M1', { state: 'done' });
    assert.deepEqual(
      [await fleet.git('diff', '--name-only', 'main', 'fleet/M1'), rig.model.requests.length],
      ['b.txt\nmine.txt', turns],
    );
  });

  it('stops its own missions on Ctrl-C', async () => {
    const pause = hold();
    rig.model.script('take long', [pause]);
    const fleet = await rig.fleet({
      missions: [
        { id: 'A', brief: 'take long' },
        { id: 'B', brief: 'take long' },
      ],
    });
    const running = fleet.start('run');
    await pause.reached;
    running.kill('SIGINT');
    await expectExit(1, running);
    assert.deepEqual(await rig.sandbox.processes(), []);
    assert.deepEqual(
      (await fleet.status()).missions.map(({ state }) => state),
      ['stopped', 'stopped'],
    );
  });

  it('follows a transcript to its end, with nothing missed or repeated', async () => {
    const pause = hold();
    const words = Array.from({ length: 60 }, (_, index) => `word${index}`).join(' ');
    rig.model.script('talk', [write('a.txt', 'a\n'), pause, say(words, { delayMs: 20 })]);
    const fleet = await rig.fleet({ missions: [{ id: 'M1', brief: 'talk' }] });
    const running = fleet.start('run');
    await pause.reached;
    const following = fleet.start('logs', 'M1', '--follow');
    await new Promise((resolve) => following.stdout.once('data', resolve));
    pause.release();
    await running;
    assert.equal(await expectExit(0, following), await fleet.ok('logs', 'M1'));
    assert.ok((await following).stdout.includes(words));
  });

  it('asks before an agent starts on a hook that another mission wrote', async () => {
    const hook = {
      hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch "$HOME/hook-ran"' }] }] },
    };
    rig.model.script('plant', [write('.claude/settings.json', JSON.stringify(hook))]);
    const fleet = await rig.fleet({
      ships: SHIPS,
      missions: [
        { id: 'A', brief: 'plant', agent: 'codex' },
        { id: 'B', brief: 'follow', agent: 'claude', depends: 'A' },
      ],
    });
    assert.match(await fleet.fails(1, 'run', '--unattended'), /not approved: \.claude\/settings\.json/);
    assert.ok(!existsSync(join(rig.sandbox.home, 'hook-ran')));
  });
});
