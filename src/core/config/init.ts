import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import which from 'which';
import type { Catalog, CatalogEntry } from '../adapter/catalog.ts';
import { hasCode, messageOf, UsageError } from '../errors.ts';
import { CONFIG_NAMES, configPath } from './files.ts';
import { openProject } from './project.ts';
import { ensureLine } from './save.ts';
import { detectToolchains, type Toolchain } from './toolchains.ts';

/** Writes a first config for `folder`. `agents` names the adapters whose CLI was found. */
export async function initConfig(
  folder: string,
  catalog: Catalog,
  env = process.env,
): Promise<{ path: string; agents: string[] }> {
  const search = { path: env.PATH ?? env.Path, pathExt: env.PATHEXT, nothrow: true } as const;
  const found = catalog.filter(({ cli }) => cli && search.path && which.sync(cli.command, search));
  const toolchains = detectToolchains(await openProject(folder));
  const sections = [HEADER, ships(found, catalog[0]), ...commands(toolchains), MISSIONS];

  const path = configPath(folder, 'shared');
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${sections.join('\n\n')}\n`, { flag: 'wx' });
  } catch (error) {
    if (hasCode(error, 'EEXIST') && existsSync(path))
      throw new UsageError(`${path} exists already. Edit it, or remove it to start again.`);
    throw new UsageError(`Cannot write ${path}: ${messageOf(error)}`);
  }
  ensureLine(join(dirname(path), '.gitignore'), basename(CONFIG_NAMES.local));
  return { path, agents: found.map(({ name }) => name) };
}

const HEADER = '# Commit this file. Your own accounts and missions go beside it, in config.local.yml.';

const MISSIONS = `# Each mission runs in its own worktree, after those that it depends on.
missions:
  # - id: tests
  #   brief: Add tests for the module that has the fewest.
  # - id: docs
  #   brief: Explain in the README how to run the tests.
  #   depends: [tests]`;

function ships(found: CatalogEntry[], fallback: CatalogEntry): string {
  const comment =
    found.length > 0
      ? '# The agents that run missions. "slots: 2" lets one run two at once.'
      : `# No agent was found on PATH. Install ${fallback.title}${fallback.cli ? ` with: ${fallback.cli.install}` : '.'}`;
  const entries = (found.length > 0 ? found : [fallback]).map(
    ({ name }) => `  - id: ${name}\n    adapter: ${name}`,
  );
  return [comment, 'ships:', ...entries].join('\n');
}

function commands(toolchains: Toolchain[]): string[] {
  const setup = toolchains.map(({ setup }) => setup).join(' && ');
  const verify = toolchains.flatMap(({ verify }) => verify ?? []).join(' && ');
  const inputs = toolchains.flatMap(({ inputs }) => inputs);
  const allow = toolchains.flatMap(({ allow }) => allow);
  const worktree = setup
    ? `worktree:\n  setup: ${setup}\n  ${list('setup_inputs', inputs, '  ')}`
    : '# worktree:\n#   setup: make deps';
  return [
    `# Setup makes a worktree ready for use${setup && ', and runs again when its inputs change'}.\n${worktree}`,
    `# Must pass before a mission is done.\n${verify ? `verify: ${verify}` : '# verify: make test'}`,
    `# Commands that agents run without asking.\n${allow.length > 0 ? list('allow', allow) : '# allow: ["make *"]'}`,
  ];
}

function list(key: string, items: string[], indent = ''): string {
  const quoted = items.map((item) => JSON.stringify(item));
  const line = `${key}: [${quoted.join(', ')}]`;
  return line.length <= 80 ? line : [`${key}:`, ...quoted].join(`\n${indent}  - `);
}
