import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { eventually } from '../rig/index.ts';
import { expectExit, useRig } from './harness.ts';

const sample = (name: string) => readFileSync(join(import.meta.dirname, 'adapters', name), 'utf8');

describe('a custom adapter', () => {
  const rig = useRig({ installed: [] });

  /** Runs one mission on each ship, and gives what each said, or why it could not. */
  async function runEach(ships, files) {
    const fleet = await rig.fleet(
      {
        ships,
        missions: ships.map(({ id }) => ({ id: `on-${id}`, agent: id, brief: 'Speak.', allow_empty: true })),
      },
      files,
    );
    const { missions } = JSON.parse((await fleet.start('run', '--json')).stdout);
    assert.equal(await fleet.git('status', '--porcelain', '--ignored'), '');
    return Object.fromEntries(
      missions.map(({ id, state, summary, reason }) => [id.slice(3), state === 'done' ? summary : reason]),
    );
  }

  const saying = (words: string) =>
    `defineAdapter({ vendor: 'own', runTurn: async (turn) => turn.emit({ type: 'text', text: ${words} }) })`;
  const imports = "import { defineAdapter } from 'agent-fleet';";
  const requires = "const { defineAdapter } = require('agent-fleet');";

  it('loads from any kind of module, with no Fleet installed beside it', async () => {
    const ships = [
      { id: 'esm', adapter: './own.mjs' },
      { id: 'cjs', adapter: './own.cjs' },
      { id: 'ts', adapter: './tools/own', options: { words: 'from a factory' } },
      { id: 'package', adapter: '@shop/agent' },
      { id: 'bare', adapter: './bare.js', options: { words: 'from a class' } },
    ];
    const said = await runEach(ships, {
      'own.mjs': `${imports} export default ${saying("'from ESM'")};`,
      'own.cjs': `${requires} module.exports = { helper() {}, ownAdapter: ${saying("'from CommonJS'")} };`,
      'tools/own.ts': `export { createOwnAdapter } from './factory.js';`,
      'tools/factory.ts': `${imports} export const createOwnAdapter = async (options: { words: string }) => ${saying('options.words')};`,
      'node_modules/@shop/agent/package.json': '{ "type": "module", "exports": { "import": "./main.js" } }',
      'node_modules/@shop/agent/main.js': `${imports} export const shopAdapter = ${saying("'from a package'")};`,
      'bare.js': `module.exports = class {
        vendor = 'bare';
        capabilities = { resume: false, steer: 'none', peerMesh: false, quota: false, stream: false };
        constructor({ words }) { this.words = words; }
        async authStatus() { return { loggedIn: true }; }
        async availableModels() { return []; }
        async quota() { return null; }
        async run() { return { vendor: 'bare', conversationId: '', text: this.words, status: 'ok' }; }
        async resume() { throw new Error('It cannot resume.'); }
      };`,
    });

    assert.deepEqual(said, {
      esm: 'from ESM',
      cjs: 'from CommonJS',
      ts: 'from a factory',
      package: 'from a package',
      bare: 'from a class',
    });
  });

  it('marks only its own ship when it cannot be loaded, and says why', async () => {
    const faults = {
      typo: ['cladue-code', /no adapter "cladue-code"\. Did you mean "claude-code"\?/],
      gone: ['./gone.ts', /no file "\.\/gone\.ts" in /],
      throws: ['./throws.mjs', /"\.\/throws\.mjs" cannot be loaded\. The licence ran out/],
      garbled: ['./garbled.ts', /cannot be loaded\..*garbled\.ts:1/],
      needy: ['./needy.cjs', /cannot be loaded\. Cannot find module 'left-out'/],
      empty: ['./empty.ts', /no default export, and no export whose name ends in "Adapter"/],
      half: ['./half.mjs', /no FleetAdapter: it lacks isAlive, send, stop/],
      two: ['./two.mjs', /exports oneAdapter and otherAdapter/],
    } as const;
    const ships = Object.entries(faults).map(([id, [adapter]]) => ({ id, adapter }));
    const said = await runEach(
      [
        ...ships,
        { id: 'good', adapter: './good.mjs' },
        { id: 'spare', adapter: './good.mjs', options: { colour: 1 } },
      ],
      {
        'throws.mjs': "throw new Error('The licence ran out.');",
        'garbled.ts': 'export default {{',
        'needy.cjs': "require('left-out');",
        'empty.ts': 'export const answer: number = 42;',
        'half.mjs': "export default { name: 'half', start() {} };",
        'two.mjs': 'export const oneAdapter = {}, otherAdapter = {};',
        'good.mjs': `${imports} export default ${saying("'Fine.'")};`,
      },
    );

    for (const [id, [, reason]] of Object.entries(faults)) assert.match(said[id], reason);
    assert.match(said.spare, /no option "colour"/);
    assert.equal(said.good, 'Fine.');
  });
});

describe('a FleetAdapter that spawns a program', () => {
  const rig = useRig({ installed: [] });

  function fleetWith(script?: string, missions: object[] = [{ id: 'M1', brief: 'Take notes.' }]) {
    if (script) rig.sandbox.write(rig.sandbox.bin, { scribe: `#!/bin/sh\n${script}\n` });
    const ships = [{ id: 'scribe', adapter: './scribe.ts' }];
    return rig.fleet({ ships, missions }, { 'scribe.ts': sample('terminal-agent.ts') });
  }

  it('works in the worktree, and is told of its mission', async () => {
    const fleet = await fleetWith('echo "$2" > notes.txt; echo Careful >&2; echo "Write the notes"', [
      { id: 'M1', brief: 'Take notes.' },
      { id: 'M2', brief: 'Take more.', depends: ['M1'] },
    ]);
    await fleet.ok('run');

    assert.equal(await fleet.git('show', 'fleet/M2:notes.txt'), 'M2 on fleet/M2 after M1');
    assert.equal((await fleet.mission('M2')).summary, 'Write the notes');
    assert.match(await fleet.ok('logs', 'M2'), /Careful/);
  });

  it('finishes when the program prints 5 MB on each pipe', async () => {
    const fleet = await fleetWith(
      'yes chatter | head -c 5000000; yes fuss | head -c 5000000 >&2; touch notes.txt; echo The end',
    );
    await fleet.ok('run');
    assert.match((await fleet.mission('M1')).summary, /^chatter\n[^]*\nThe end$/);
  });

  it('fails the mission when the program exits non-zero', async () => {
    const fleet = await fleetWith('touch notes.txt; echo Out of ink >&2; exit 3');
    await fleet.fails(1, 'run');
    await fleet.until('M1', { state: 'failed', reason: 'scribe exited with code 3. Out of ink' });
  });

  it('fails the mission when the program dies, even if isAlive misses that', async () => {
    const fleet = await fleetWith('kill -KILL $$');
    fleet.write({ 'scribe.ts': sample('terminal-agent.ts').replace('signal(pid, 0)', 'true') });
    assert.match(await fleet.fails(1, 'run'), /scribe was ended by SIGKILL/);
  });

  it('says when the program is not installed', async () => {
    const fleet = await fleetWith();
    assert.match(await fleet.fails(1, 'run'), /scribe is not installed: "scribe" was not found/);
  });

  it('says when the brief does not fit on a command line', async () => {
    const fleet = await fleetWith('true', [{ id: 'M1', brief: 'word '.repeat(40_000) }]);
    assert.match(await fleet.fails(1, 'run'), /brief is too long for the command line of scribe/);
  });

  it('is steered through send, and stopped', async () => {
    const fleet = await fleetWith('echo Listening; read line; echo "Heard: $line"; exec sleep 600');
    const running = fleet.start('run');
    await fleet.until('M1', { activity: 'Writing' });
    await fleet.ok('steer', 'M1', 'Use ink.');
    await eventually(async () => (await fleet.ok('logs', 'M1')).includes('Heard: Use ink.'));
    await fleet.ok('stop', 'M1');

    await expectExit(1, running);
    assert.equal((await fleet.mission('M1')).state, 'stopped');
    await eventually(async () => (await rig.sandbox.processes()).length === 0);
  });
});

describe('a FleetAdapter for a service', () => {
  const rig = useRig({ installed: [] });
  const briefs: string[] = [];
  let status: string;
  const server = createServer(async (request, response) => {
    if (request.method === 'PUT') briefs.push(await text(request));
    if (request.method === 'DELETE') status = 'cancelled';
    response.end(status);
  });
  before(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  after(() => void server.close());

  async function startMission() {
    [status, briefs.length] = ['running', 0];
    const options = { url: `http://127.0.0.1:${server.address().port}` };
    const fleet = await rig.fleet(
      {
        ships: [{ id: 'far', adapter: './service.ts', options }],
        missions: [{ id: 'M1', brief: 'Count the stock.' }],
      },
      { 'service.ts': sample('http-agent.ts') },
    );
    const running = fleet.start('run');
    await eventually(() => briefs.length);
    return { fleet, running };
  }

  it('gets a message in a second job, and ends with a warning', async () => {
    const { fleet, running } = await startMission();
    await fleet.ok('steer', 'M1', 'Skip the cellar.');
    status = 'over';

    await expectExit(0, running);
    assert.equal(briefs.length, 2);
    assert.match(briefs[1], /Count the stock[^]*Skip the cellar/);
    assert.match(await fleet.ok('logs', 'M1'), /cannot say if it succeeded/);
  });

  it('is stopped through its own stop', async () => {
    const { fleet, running } = await startMission();
    await fleet.ok('stop', 'M1');

    await expectExit(1, running);
    assert.equal(status, 'cancelled');
    assert.equal((await fleet.mission('M1')).state, 'stopped');
  });
});
