import assert from 'node:assert/strict';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { initConfig } from '../../../src/core/config/init.ts';
import { catalog, configIn, configOf, useScratch } from './helpers.ts';

const tested = '{"scripts": {"test": "mocha"}}';

describe('initConfig', () => {
  const scratch = useScratch();
  const init = (folder = '') =>
    initConfig(join(scratch.root, folder), catalog, { PATH: join(scratch.root, 'bin') });

  it('lists the agents on PATH', async () => {
    const program = process.platform === 'win32' ? 'bin/codex.cmd' : 'bin/codex';
    scratch.write({ [program]: '' });
    chmodSync(join(scratch.root, program), 0o755);
    assert.deepEqual((await init()).agents, ['codex']);
    assert.deepEqual(
      configIn(scratch.root).ships.map(({ adapter }) => adapter),
      ['codex'],
    );
    assert.ok(scratch.git('check-ignore', '.fleet/config.local.yml'));
  });

  it('says how to install an agent, and has examples that work', async () => {
    const { path, agents } = await init();
    const text = readFileSync(path, 'utf8');
    assert.deepEqual(agents, []);
    assert.match(text, /with: get claude/);
    assert.deepEqual(configOf(text), configOf(''));
    const { missions, verify, worktree } = configOf(text.replace(/^( *)# (?![A-Z])/gm, '$1'));
    assert.deepEqual(
      [missions[1].depends, verify.command, worktree.setup],
      [['tests'], 'make test', 'make deps'],
    );
  });

  it('never overwrites', async () => {
    scratch.write({ '.fleet/config.yml': 'verify: mine' });
    await assert.rejects(init(), /exists already/);
    assert.equal(configIn(scratch.root).verify.command, 'mine');
  });

  it('does not count on a lockfile that worktrees will lack', async () => {
    scratch.write({ 'package.json': tested, 'package-lock.json': '' });
    scratch.git('add', 'package.json');
    await init();
    assert.equal(configIn(scratch.root).worktree.setup, 'npm install --no-package-lock');
  });

  /** Every file of a case is one of setup's inputs. A case with `app/` has its fleet there. */
  const projects: [files: Record<string, string>, setup: string, verify?: string][] = [
    [{ 'package.json': tested, 'package-lock.json': '' }, 'npm ci', 'npm test'],
    [
      { 'package.json': '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}' },
      'npm install --no-package-lock',
    ],
    [
      { 'package.json': '{"workspaces": ["app"]}', 'package-lock.json': '', 'app/package.json': tested },
      'npm ci --prefix ..',
      'npm test',
    ],
    [
      { 'pnpm-workspace.yaml': '', 'pnpm-lock.yaml': '', 'app/package.json': tested },
      'pnpm install --frozen-lockfile',
      'pnpm test',
    ],
    [{ 'package.json': '\ufeff{"packageManager": "pnpm@9.0.0"}' }, 'pnpm install --no-lockfile'],
    [{ 'package.json': tested, 'yarn.lock': '' }, 'yarn install --frozen-lockfile', 'yarn test'],
    [{ 'package.json': '{"packageManager": "yarn@4.5.0"}', 'yarn.lock': '' }, 'yarn install --immutable'],
    [{ 'pyproject.toml': 'dev = ["pytest"]', 'uv.lock': '' }, 'uv sync --frozen', 'uv run pytest'],
    [
      { 'pyproject.toml': '[tool.uv.workspace]', 'uv.lock': '', 'app/pyproject.toml': '' },
      'uv sync --frozen --all-packages',
    ],
    [
      { 'pyproject.toml': '[tool.poetry]\npytest = "*"' },
      'poetry install --no-interaction',
      'poetry run pytest',
    ],
    [{ 'Cargo.toml': '[workspace]', 'a/Cargo.toml': '' }, 'cargo fetch', 'cargo test --workspace'],
    [
      { 'Cargo.toml': '[workspace]', 'Cargo.lock': '', 'app/Cargo.toml': '' },
      'cargo fetch --locked',
      'cargo test',
    ],
    [
      { 'go.work': 'go 1.22\nuse (\n\t./a\n\t./b // x\n)', 'a/go.mod': '' },
      'go mod download',
      'go test ./a/... ./b/...',
    ],
    [
      { 'package.json': tested, 'package-lock.json': '', 'go.mod': '' },
      'npm ci && go mod download',
      'npm test && go test ./...',
    ],
  ];
  for (const [files, setup, verify] of projects) {
    it(`sets up with ${setup}`, async () => {
      const folder = Object.keys(files).some((name) => name.startsWith('app/')) ? 'app' : '';
      scratch.write({ ...files, 'README.md': '' });
      scratch.git('add', '.');
      await init(folder);
      const config = configIn(join(scratch.root, folder));
      assert.deepEqual([config.worktree.setup, config.verify.command], [setup, verify]);
      const specs = config.worktree.setup_inputs.map((glob) => `:(glob)${glob}`);
      const inputs = scratch.git('-C', folder, 'ls-files', '--full-name', '--', ...specs);
      assert.deepEqual(inputs.trim().split('\n'), Object.keys(files).sort());
    });
  }
});
