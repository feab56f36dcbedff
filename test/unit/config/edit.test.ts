import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { chmodSync, lstatSync, mkdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import {
  addLocalAllow,
  addLocalMission,
  addLocalShip,
  moveMissionToShared,
} from '../../../src/core/config/edit.ts';
import { configPath, readConfigTexts } from '../../../src/core/config/files.ts';
import { slugFor } from '../../../src/core/config/slug.ts';
import { appendItem } from '../../../src/core/config/splice.ts';
import { configIn, configOf, useScratch } from './helpers.ts';

const SHARED = '.fleet/config.yml';
const LOCAL = '.fleet/config.local.yml';
const NEW = '  - id: new\n    brief: Do it\n';

const layouts = [
  ['', `missions:\n${NEW}`],
  ['# mine', `# mine\nmissions:\n${NEW}`],
  ['---\n', `---\nmissions:\n${NEW}`],
  ['verify: a  # why\n# end\n', `verify: a  # why\n\nmissions:\n${NEW}# end\n`],
  ['missions:\nverify: a', `missions:\n${NEW}verify: a`],
  ['missions: # none\n  # - id: x\n', `missions: # none\n  # - id: x\n${NEW}`],
  ['missions: []  # none\n', `missions:  # none\n${NEW}`],
  ['missions: null', `missions:\n${NEW}`],
  ['missions: [{id: a, brief: b},]', 'missions: [{id: a, brief: b}, {"id":"new","brief":"Do it"},]'],
  ['{"verify": "a"}', '{"verify": "a", "missions": [{"id":"new","brief":"Do it"}]}'],
  [
    'missions:\n-   id: a\n    brief: |+\n      b\n\n# next\nverify: a\n',
    'missions:\n-   id: a\n    brief: |+\n      b\n\n- id: new\n  brief: Do it\n# next\nverify: a\n',
  ],
  [
    'missions:\n  - id: a\n    brief: b\n    depends:\n    # model: x\n\n# next\nverify: a',
    `missions:\n  - id: a\n    brief: b\n    depends:\n    # model: x\n${NEW}\n# next\nverify: a`,
  ],
  [
    '\ufeffmissions:\r\n  - {id: 007, brief: b} # c',
    `\ufeffmissions:\r\n  - {id: 007, brief: b} # c\r\n${NEW.replaceAll('\n', '\r\n')}`,
  ],
  ['missions:\n\u00a0\u00a0- {id: a, brief: b}\n', `missions:\n\u00a0\u00a0- {id: a, brief: b}\n${NEW}`],
];

describe('adding to a list in YAML text', () => {
  for (const [before, after] of layouts) {
    it(`keeps the layout of ${JSON.stringify(before)}`, () => {
      assert.equal(appendItem(before, 'missions', { value: { id: 'new', brief: 'Do it' } }), after);
    });
  }

  it('folds a long brief, which reads back whole', () => {
    const brief = 'Add a limiter to the login route, and test it at its edges. '.repeat(4).trim();
    const text = appendItem('ships: [{id: a, adapter: codex}]\n', 'missions', {
      value: { id: 'new', brief },
    });
    assert.ok(
      text.split('\n').every((line) => line.length <= 80),
      text,
    );
    assert.equal(configOf(text).missions[0].brief, brief);
  });

  it('keeps any brief exactly', () => {
    const tricky = fc.constantFrom(
      ...' \n\r\t#:-|>"\'\\a1\0\u00a0\u0085\u2028\ufeff\ud800',
      '---',
      '\n\n',
      'null',
      '\n<<<<<<< ',
    );
    const briefs = fc
      .oneof(fc.string({ unit: tricky }), fc.string({ unit: 'binary' }))
      .filter((text) => /\S/.test(text));
    fc.assert(
      fc.property(briefs, fc.constantFrom(...layouts), (brief, [before]) => {
        const saved = Buffer.from(appendItem(before, 'missions', { value: { id: 'new', brief } })).toString();
        assert.equal(configOf(undefined, saved).missions.at(-1).brief, brief);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe('slugFor', () => {
  for (const [brief, slug] of [
    ['Add a rate limiter to the login route.', 'add-rate-limiter-login'],
    ["\n## Don't crash\nDetails", 'dont-crash'],
    ['修复登录', '修复登录'],
    ['🎉', 'mission'],
    ['Taken', 'taken-2'],
  ]) {
    it(`gives ${slug}`, () => assert.equal(slugFor(brief, new Set(['taken'])), slug));
  }
});

describe('editing the config', () => {
  const scratch = useScratch();
  const texts = () => readConfigTexts(scratch.root);

  it('creates a local file that git does not see', async () => {
    scratch.write({ [`app/${SHARED}`]: 'missions: [{id: Fix, brief: b}]' });
    const folder = join(scratch.root, 'app');
    const status = scratch.git('status', '--porcelain', '-uall');
    const draft = {
      brief: 'Fix it',
      agent: 'claude-code',
      model: '4.10',
      depends: ['Fix'],
      permissions: 'read-only',
      images: ['a b.png'],
    };
    assert.equal(await addLocalMission(folder, draft, ['FIX-2']), 'fix-3');
    assert.deepEqual(configIn(folder).missions[1], { id: 'fix-3', allow_empty: false, ...draft });
    assert.equal(scratch.git('status', '--porcelain', '-uall'), status);
  });

  it('adds a pattern once, and a ship', async () => {
    scratch.write({ [LOCAL]: 'allow: make # mine\n' });
    for (const pattern of ['* x', '* x']) await addLocalAllow(scratch.root, pattern);
    await addLocalShip(scratch.root, { id: 'work', adapter: 'codex', slots: 2, env: {} });
    assert.equal(
      texts().local,
      'allow: ["make", "* x"] # mine\n\nships:\n  - id: work\n    adapter: codex\n    slots: 2\n',
    );
    await assert.rejects(addLocalShip(scratch.root, { id: 'Work' }), /already a ship/);
  });

  for (const [local, draft, message] of [
    ['missions: [', { brief: 'b' }, /Fix the config first. .fleet\/config.local.yml:1/],
    ['', { brief: ' ' }, /"brief" is empty/],
    ['', { brief: 'b', id: '-x' }, /cannot start with "-"/],
    ['', { brief: 'b', depends: ['x'] }, /Unknown dependency "x"/],
    ['missions: [{id: a, brief: b}]', { brief: 'b', id: 'A' }, /already a mission "A"/],
    ['x-all: &all [{id: a, brief: b}]\nmissions: *all', { brief: 'b' }, /not an alias/],
  ] as const) {
    it(`leaves the file alone on ${message}`, async () => {
      scratch.write({ [LOCAL]: local });
      await assert.rejects(addLocalMission(scratch.root, draft, []), message);
      assert.equal(texts().local, local);
    });
  }

  it("keeps a link and the file's mode", async function () {
    if (process.platform === 'win32') this.skip();
    const target = join(scratch.root, 'mine.yml');
    scratch.write({ 'mine.yml': '' });
    chmodSync(target, 0o600);
    mkdirSync(join(scratch.root, '.fleet'));
    symlinkSync(target, configPath(scratch.root, 'local'));
    await addLocalAllow(scratch.root, 'make');
    assert.deepEqual(configIn(scratch.root).allow, ['make']);
    assert.ok(lstatSync(configPath(scratch.root, 'local')).isSymbolicLink());
    assert.equal(statSync(target).mode & 0o777, 0o600);
  });

  it('loses no mission when several processes add at once', async () => {
    const edit = new URL('../../../src/core/config/edit.ts', import.meta.url);
    const script = `import { addLocalMission } from '${edit}';
      for (let n = 0; n < 10; n++) console.log(await addLocalMission(process.argv[1], { brief: 'Same' }, []));`;
    const run = () =>
      promisify(execFile)(process.execPath, [
        '--import',
        'tsx',
        '--input-type=module',
        '-e',
        script,
        scratch.root,
      ]);
    const ids = (await Promise.all([run(), run(), run()])).flatMap(({ stdout }) => stdout.trim().split('\n'));
    assert.equal(ids.length, 30);
    assert.deepEqual(
      configIn(scratch.root)
        .missions.map(({ id }) => id)
        .sort(),
      ids.sort(),
    );
  });

  it('moves a mission as it was written', async () => {
    const other = '- {id: b, brief: c, depends: 007}\n';
    scratch.write({
      [SHARED]: 'missions:\r\n  - {id: s, brief: b}\r\n',
      [LOCAL]: `missions:\n- {id: a, brief: b}\n\n# why\n- id: 007 # keep\n  brief: |\n    x\n\n    y\n${other}`,
    });
    await moveMissionToShared(scratch.root, '007');
    assert.deepEqual(texts(), {
      shared:
        'missions:\r\n  - {id: s, brief: b}\r\n  # why\r\n  - id: 007 # keep\r\n    brief: |\r\n      x\r\n\r\n      y\r\n',
      local: `missions:\n- {id: a, brief: b}\n\n${other}`,
    });
  });

  for (const local of [
    'x-m: &m {model: x}\nmissions:\n  - {<<: *m, id: 1.10, brief: b}',
    'missions: [{id: 1.10, brief: b, model: x}]',
  ]) {
    it(`moves a mission out of ${JSON.stringify(local)}`, async () => {
      scratch.write({ [LOCAL]: local });
      await moveMissionToShared(scratch.root, '1.10');
      assert.deepEqual(configOf(texts().shared).missions, configOf(local).missions);
      assert.deepEqual(configOf(texts().local).missions, []);
    });
  }

  it('moves no mission that would break the config for others', async () => {
    const local =
      'ships: [{id: mine}]\nmissions:\n- &a {id: a, brief: b}\n- {<<: *a, id: b, depends: a}\n- {id: c, brief: b, agent: mine}';
    scratch.write({ [LOCAL]: local });
    await assert.rejects(moveMissionToShared(scratch.root, 'a'), /anchor/);
    await assert.rejects(moveMissionToShared(scratch.root, 'b'), /needs "a"/);
    await assert.rejects(moveMissionToShared(scratch.root, 'c'), /needs "mine"/);
    await assert.rejects(moveMissionToShared(scratch.root, 'd'), /no such mission/);
    assert.deepEqual(texts(), { local });
  });
});
