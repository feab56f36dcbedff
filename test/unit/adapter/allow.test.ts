import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { powerShellScript } from '../../../src/adapters/codex/powershell.ts';
import { exactPattern, isAllowed as isAllowedBy } from '../../../src/core/adapter/allow.ts';
import { splitCommand, splitWindowsCommand } from '../../../src/core/adapter/shell-words.ts';

const isAllowed = (command, patterns) => isAllowedBy(command, patterns, splitCommand);
const seeded = { seed: 7, numRuns: 500 };
const shellText = fc.string({
  maxLength: 12,
  unit: fc.constantFrom(...'ab1  *=#!\'\'""\\$`;&|<>(){}\n\t\r'),
});

describe('isAllowed', () => {
  const patterns = [
    'npm test',
    'npm run *',
    'make *',
    'cargo fmt && cargo clippy',
    'CI=* jest',
    '* --version',
    'yarn test:*',
  ];

  for (const command of [
    'npm test',
    '  npm   "test" ',
    'npm run build -- --watch',
    'make',
    'npm test && make all; make a || make b | make c\nmake d',
    'npm test 2>&1',
    'npm test >/dev/null 2> /dev/null',
    `make 'a; $(b)' "c && \\$d" e\\;f`,
    'cargo clippy',
    'CI=1 jest',
    'node --version',
    'yarn test:unit --bail',
  ]) {
    it(`allows ${JSON.stringify(command)}`, () => assert.equal(isAllowed(command, patterns), true));
  }

  for (const command of [
    '',
    ';',
    'npm test --bail',
    'npm testing',
    'maker',
    '"npm test"',
    'npm test && rm x',
    'make a; rm x',
    'make a | sh',
    'make a & rm x',
    'make a\nrm x',
    'make $(rm x)',
    'make "$(rm x)"',
    'make `rm x`',
    'make $TARGET',
    "make $'\\''; rm x #'",
    "make a #'\nrm x\n#'",
    'make <(rm x)',
    'make > ~/.bashrc',
    'make 2>/dev/null.txt',
    'make >&2x',
    'make <<EOF',
    'make "unclosed',
    '(make)',
    'LD_PRELOAD=x make',
    'LD_PRELOAD=x node --version',
    'CI=1 PATH=. jest',
    'CI=1 rm x jest',
  ]) {
    it(`refuses ${JSON.stringify(command)}`, () => assert.equal(isAllowed(command, patterns), false));
  }

  it('allows a command that it cannot take apart only when spelled out in full', () => {
    assert.equal(isAllowed('test $A > log', ['test $A > log']), true);
    assert.equal(isAllowed('test $A > log', ['*']), false);
  });

  it('copes with a very long command', () => {
    assert.equal(isAllowed(`make ${'a'.repeat(90_000)}`, patterns), true);
    assert.equal(isAllowed(`make "${'a'.repeat(90_000)}`, patterns), false);
    assert.equal(isAllowed(`make ${'a'.repeat(20_000_000)}`, patterns), false);
  });

  it('never lets an unlisted command ride on a listed one', () => {
    const joiner = fc.constantFrom(';', '&&', '||', '|', '&', '\n', '|&');
    fc.assert(
      fc.property(shellText, joiner, (text, join) => !isAllowed(`make ${text} ${join} rm x`, ['make *'])),
      seeded,
    );
  });
});

describe('isAllowed on Windows', () => {
  const allows = (command) =>
    isAllowedBy(command, ['npm test', 'make *', '.\\gradlew *'], splitWindowsCommand);

  it('reads plain words, paths and compounds', () => {
    for (const command of ['npm test 2>&1; make a', '.\\gradlew test', `make src\\a.c "b c" 'C:\\d e'`])
      assert.equal(allows(command), true, command);
  });

  it('refuses what only a POSIX shell takes for a listed command', () => {
    for (const command of [
      'make \\; rm x',
      'make "a\\"; rm x; \\""',
      "make 'a&rm x'",
      "make 'a\u2019; rm x; \u2018'",
      'make %CHAIN%',
      'make @more',
      'make >/dev/null',
      'n\\pm test',
    ])
      assert.deepEqual([isAllowed(command, ['npm test', 'make *']), allows(command)], [true, false], command);
  });
});

describe("Codex's PowerShell wrapper", () => {
  const env = { SystemRoot: 'C:\\WINDOWS', ProgramFiles: 'C:\\Program Files' };
  const quoted = (path) => `"${path.replaceAll('/', '\\\\')}"`;
  const builtIn = quoted('C:/Windows/System32/WindowsPowerShell/v1.0/powershell.exe');

  it('comes off an installed PowerShell', () => {
    for (const start of [builtIn, `${quoted('C:/Program Files/PowerShell/7/pwsh.exe')} -NoProfile`])
      assert.equal(powerShellScript(`${start} -Command 'npm test'`, env), 'npm test');
  });

  it('stays on any other, with other arguments, and off Windows', () => {
    for (const command of [
      'powershell.exe -Command make',
      `${quoted('C:/work/System32/WindowsPowerShell/v1.0/powershell.exe')} -Command make`,
      `${quoted('C:/Windows/Temp/powershell.exe')} -Command make`,
      `${builtIn} -Command 'rm x;' make`,
      `${builtIn} -File make`,
      `${builtIn} -Command make; rm x`,
    ])
      assert.equal(powerShellScript(command, env), undefined, command);
    assert.equal(powerShellScript(`${builtIn} -Command make`, {}), undefined);
  });
});

describe('exactPattern', () => {
  it('leaves a simple command as it is', () => assert.equal(exactPattern('npm run build'), 'npm run build'));

  it('takes a star or a compound literally', () => {
    assert.equal(isAllowed('rm -r src', [exactPattern('rm *')]), false);
    assert.equal(isAllowed('rm -r src', [exactPattern('cd tmp && rm -r src')]), false);
  });

  it('allows its command, and nothing that adds to it', () => {
    fc.assert(
      fc.property(shellText, shellText, (text, more) => {
        const patterns = [exactPattern(`rm ${text}`)];
        return isAllowed(`rm ${text}`, patterns) && !isAllowed(`rm ${text}${more}x`, patterns);
      }),
      seeded,
    );
  });
});

describe('splitCommand', () => {
  it('finds the same words as bash', function () {
    if (process.platform === 'win32') this.skip();
    const simple = fc
      .sample(shellText, { ...seeded, numRuns: 20_000 })
      .map((text) => `show ${text} end`)
      .filter((command) => splitCommand(command)?.length === 1);
    const script = ['set -f', `show() { printf '%s\\0' show "$@"; printf '\\1'; }`, ...simple].join('\n');
    const seen = execFileSync('bash', { input: script, encoding: 'utf8' }).split('\0\x01').slice(0, -1);

    assert.ok(simple.length > 1000);
    assert.deepEqual(
      seen.map((words) => words.split('\0')),
      simple.map((command) => splitCommand(command)![0]),
    );
  });
});
