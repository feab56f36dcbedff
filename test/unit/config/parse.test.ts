import assert from 'node:assert/strict';
import fc from 'fast-check';
import { spawnSync } from 'node:child_process';
import { formatProblem, readConfigTexts } from '../../../src/core/config/files.ts';
import { limits } from '../../../src/core/config/limits.ts';
import { parseConfig } from '../../../src/core/config/parse.ts';
import { resolveAgent } from '../../../src/core/config/resolve.ts';
import { catalog, configOf, useScratch } from './helpers.ts';
import { fleetSpark, typed } from './samples.ts';

const parse = (shared?: string, local?: string) => parseConfig({ shared, local }, catalog);
const said = (shared?: string, local?: string) => parse(shared, local).problems.map(formatProblem).join('\n');
const mission = (...lines: string[]) => ['missions:\n  - id: a', ...lines].join('\n    ');

function pick(actual, like) {
  if (typeof like !== 'object' || !actual) return actual;
  if (Array.isArray(like)) return actual.map((item, index) => pick(item, like[index]));
  return Object.fromEntries(Object.keys(like).map((key) => [key, pick(actual[key], like[key])]));
}

describe('parseConfig', () => {
  for (const [name, [text, meaning]] of Object.entries(typed)) {
    it(`reads ${name}`, () => {
      assert.equal(said(text), '');
      assert.deepEqual(pick(configOf(text), meaning), meaning);
    });
  }

  const refused: [text: string, at: string, message: RegExp][] = [
    [mission('brief: Fix #123'), '3:16', /drops "#123".*quotes/],
    [mission('brief: #123 is broken'), '3:12', /drops "#123 is broken"/],
    [mission('brief: Fix the bug in', '  #123 today'), '4:7', /drops "#123 today"/],
    [mission('brief: Fix: the bug'), '3:12', /": ".*quotes/],
    [mission('brief: [WIP] fix'), '3:18', /quotes/],
    [mission('brief: [WIP]'), '3:5', /"brief" must be text/],
    [mission('brief: !urgent fix'), '3:12', /tag/],
    [mission('brief: *bold*'), '3:12', /No anchor/],
    [mission('brief: " "'), '3:12', /is empty/],
    [mission(), '2:5', /"brief" needs a value/],
    [mission('brief: b', 'brief: c'), '4:5', /already set on line 3/],
    [mission('brief: b', 'dependz:'), '4:5', /Did you mean "depends"/],
    [mission('brief: b', 'dependencies: []'), '4:5', /Did you mean "depends"/],
    [mission('brief: b', 'permissions: readony'), '4:18', /Did you mean "read-only"/],
    [mission('brief: b', 'depends: [a1]'), '4:15', /Unknown dependency "a1". Did you mean "a"/],
    [mission('brief: b', 'depends: a'), '4:14', /cycle: a → a/],
    [mission('brief: b', 'agent: codx'), '4:12', /Did you mean "codex"/],
    [mission('brief: b', 'verify: false'), '4:13', /takes a command/],
    [mission('brief: b', 'branch: --force'), '4:13', /cannot start with "-"/],
    [mission('brief: b', 'branch: a..b'), '4:13', /because of "\.\."/],
    [mission('brief: b', 'branch: dev', 'target_branch: dev'), '4:13', /merges into/],
    [`${mission('brief: b')}\n  - {id: c, brief: d, branch: fleet/a}`, '4:31', /"a" and "c" are both on/],
    [`${mission('brief: b', 'branch: x')}\n  - {id: c, brief: d, branch: x/y}`, '5:31', /cannot have both/],
    [`${mission('brief: b')}\n  - {id: a, brief: d}`, '4:10', /Duplicate mission id "a".*config.yml:2/],
    [`${mission('brief: b')}\n  - {id: A, brief: d}`, '4:10', /only in letter case/],
    [`${mission('brief: b')}\nbrief: c`, '4:1', /Unknown key "brief"/],
    ['missions:\n\t- id: a', '2:1', /tab/],
    ['missions: [{id: "a\\e[0m", brief: b}]', '1:17', /control characters/],
    [`missions: [{id: ${'a'.repeat(201)}, brief: b}]`, '1:17', /longer than 200/],
    ['missions:\n  a: {brief: b}', '1:1', /must be a list/],
    ['ships: [codex]', '1:9', /An entry of "ships" must hold/],
    ['ships: [{id: a, slots: 1.5}]', '1:24', /whole number/],
    ['ships: [{id: a, slots: 0}]', '1:24', /1 or more, not "0"/],
    ['ships: [{id: a, account: ../x}]', '1:26', /config_dir/],
    ['ships:\n- id: a\n  env:\n    COLOR: #fff', '4:5', /"COLOR" needs a value/],
    ['resources:\n  mission_timeout_min: 1,5', '2:24', /number of minutes/],
    ['policy: {prefer: [cluade]}', '1:19', /Did you mean "claude"/],
    ['allow: npm test, make', '1:8', /list of commands/],
    ['__proto__: 1', '1:1', /Unknown key "__proto__"/],
    ['constructor: &a 1\nverify: {retries: *a, command: []}', '2:23', /must be text/],
    ['verify: a\n---\nverify: b', '2:1', /second YAML document/],
    ['verify: a\n<<<<<<< HEAD\n', '2:1', /merge conflict/],
    ['```yaml\nverify: a\n```', '1:1', /Markdown fence/],
    ['- id: a', '1:1', /Expected keys/],
    ['a: &a [*a]', '1:8', /No anchor/],
  ];
  for (const [text, at, message] of refused) {
    it(`refuses ${JSON.stringify(text.slice(0, 90))}`, () => {
      const { config, problems } = parse(text);
      assert.equal(config, undefined);
      assert.deepEqual(
        problems.map(({ line, column }) => `${line}:${column}`),
        [at],
        said(text),
      );
      assert.match(problems[0].message, message);
    });
  }

  for (const [text, message] of [
    [mission('brief: Count the # of users'), /drops "# of users"/],
    [mission('brief: b', 'agent: codex'), /No enabled ship matches "codex"/],
    [mission('brief: b', 'permissions: full'), /can only narrow/],
    [fleetSpark, /FleetSpark keys.*commander, brief, plugins, execution.strategy/],
  ] as const) {
    it(`gives the notice ${message}`, () => {
      assert.deepEqual(
        parse(text).problems.map(({ severity }) => severity),
        ['notice'],
      );
      assert.match(said(text), message);
    });
  }

  it("keeps the meaning of FleetSpark's other keys", () => {
    const { ships, merge, execution } = configOf(fleetSpark);
    assert.deepEqual(
      [ships[0].adapter, ships[0].slots, merge.target_branch, execution.stall_threshold_min],
      ['claude-code', 2, 'trunk', 15],
    );
  });

  it('checks an agent that comes from elsewhere', () => {
    const { ships } = configOf('ships: [{id: Work}]');
    assert.equal(resolveAgent('work', ships, catalog), 'Work');
    assert.throws(() => resolveAgent('wrok', ships, catalog), /Did you mean "Work"/);
  });

  it('takes a branch name exactly when git does', () => {
    const piece = fc.constantFrom(...'a/b.é@{~^:?*[\\ -', '.lock', 'HEAD', 'ab', '/a');
    for (const branch of fc.sample(fc.string({ unit: piece, minLength: 1, maxLength: 4 }), {
      seed: 1,
      numRuns: 150,
    })) {
      if (branch !== branch.trim() || branch === '@') continue;
      const { status } = spawnSync('git', ['check-ref-format', '--branch', branch]);
      assert.equal(said(`merge: {target_branch: ${JSON.stringify(branch)}}`) === '', status === 0, branch);
    }
  });

  it('answers any damaged file with a config or a placed error', () => {
    const sample = fc.constantFrom(fleetSpark, ...Object.values(typed).map(([text]) => text));
    const noise = fc.string({
      unit: fc.constantFrom(
        ...' \n\t\r:-?#&*!|>[]{},"\'%a\u00a0',
        '<<',
        '!!set ',
        '!!omap ',
        '!!pairs ',
        '!!binary ',
        '!!timestamp ',
      ),
      maxLength: 5,
    });
    const damaged = fc
      .tuple(sample, fc.nat(200), fc.nat(5), noise)
      .map(([text, at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut));
    fc.assert(
      fc.property(damaged, sample, fc.boolean(), (bad, good, swap) => {
        const { config, problems } = swap ? parse(good, bad) : parse(bad, good);
        assert.equal(
          !config,
          problems.some(({ severity }) => severity === 'error'),
        );
        for (const { line, column, length } of problems) assert.ok(Math.min(line, column, length) >= 1);
      }),
      { seed: 1, numRuns: 1500 },
    );
  });
});

describe('the local file', () => {
  const shared =
    'allow: a\nverify: {command: test, retries: 5}\nships:\n- {id: s, allow: [b], env: {A: 1}}\n- id: t\nmissions: [{id: m, brief: b}]';

  it('is laid over the shared one', () => {
    const local =
      'allow: [c, a]\nverify: mine\nships:\n- {id: t, enabled: false}\n- {id: s, allow: d, env: {B: 2}}\nmissions:\n- {id: m, model: x}\n- {id: n, brief: c, depends: m}';
    const meaning = {
      allow: ['a', 'c'],
      verify: { command: 'mine', retries: 5 },
      ships: [{ allow: ['b', 'd'], env: { A: '1', B: '2' } }, { enabled: false }],
      missions: [{ brief: 'b', model: 'x' }, { depends: ['m'] }],
    };
    assert.deepEqual(pick(configOf(shared, local), meaning), meaning);
    assert.deepEqual(
      parse(shared, local).entries.filter(({ id }) => id === 'm'),
      [
        { kind: 'mission', id: 'm', file: 'shared', line: 6, column: 12 },
        { kind: 'mission', id: 'm', file: 'local', line: 7, column: 3 },
      ],
    );
  });

  it('changes nothing with empty keys', () => {
    assert.deepEqual(configOf(shared, 'allow:\nverify:\nships:\nmissions: []'), configOf(shared));
  });

  it('stands alone', () => assert.equal(configOf(undefined, shared).missions.length, 1));

  it('gets its own errors', () => {
    assert.match(said(shared, 'ships:\n- id: s\n  slots: x'), /^.fleet\/config.local.yml:3:10: "slots"/);
    assert.match(said(shared, 'missions: [{id: m}, {id: m}]'), /local.yml:1:26: Duplicate/);
    assert.match(said(shared, 'missions: [{id: n, breif: b}]'), /Did you mean "brief"/);
  });

  it('outlives a shared mission', () => {
    const local = 'missions: [{id: gone, model: x}]';
    assert.deepEqual(configOf(shared, local), configOf(shared));
    assert.match(said(shared, local), /"gone" has no brief/);
  });
});

describe('config limits', () => {
  const scratch = useScratch();
  const chain = (length: number, last: string) =>
    `missions:\n${Array.from({ length }, (_, n) => `- id: m${n}\n  brief: b\n  depends: ${n + 1 < length ? `m${n + 1}` : last}\n`).join('')}`;

  it('take the longest chain, and a long brief', () => {
    assert.equal(configOf(chain(limits.missions, '')).missions.length, limits.missions);
    assert.match(said(chain(limits.missions, 'm0')), /cycle: m0 → m1 .* → … → .* → m0\./);
    assert.equal(configOf(mission(`brief: ${'word '.repeat(40_000)}.`)).missions[0].brief.length, 200_001);
  });

  it('refuse what is past them', () => {
    const bomb = Array.from({ length: 30 }, (_, n) => `x-${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
    assert.match(said(['x-0: &a0 []', ...bomb].join('\n')), /Aliases expand/);
    assert.match(said(chain(limits.missions + 1, '')), /limit of 10000/);
    assert.match(said(`allow: [${'a,'.repeat(limits.yamlTokens)}]`), /YAML tokens/);
    assert.match(said(`allow: ${'['.repeat(20_000)}${']'.repeat(20_000)}`), /nested too deeply/);
    assert.match(
      said(`x-a: &a ${'['.repeat(60)}${']'.repeat(60)}\nallow: ${'['.repeat(60)}*a${']'.repeat(60)}`),
      /too deeply/,
    );
    assert.match(said('#'.repeat(limits.fileBytes + 1)), /limit of 5 MB/);
    assert.equal(
      parse(chain(500, '').replaceAll('depends: m', 'depends: x')).problems.length,
      limits.problems,
    );
  });

  it('apply before a file is read', () => {
    assert.deepEqual(readConfigTexts(scratch.root), {});
    scratch.write({ '.fleet/config.local.yml': Buffer.from('verify: caf\xe9', 'latin1') });
    assert.throws(() => readConfigTexts(scratch.root), /config.local.yml. Save it as UTF-8/);
    scratch.write({ '.fleet/config.yml': Buffer.alloc(limits.fileBytes + 1) });
    assert.throws(() => readConfigTexts(scratch.root), /config.yml. .*limit of 5 MB/);
  });
});
