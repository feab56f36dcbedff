import { messageOf, UsageError } from '../errors.ts';
import type { Project } from './project.ts';

export interface Toolchain {
  setup: string;
  inputs: string[];
  verify?: string;
  allow: string[];
}

interface PackageJson {
  packageManager?: string;
  workspaces?: unknown;
  scripts?: { test?: string };
}

export function detectToolchains(project: Project): Toolchain[] {
  return [node, python, cargo, go].flatMap((detect) => detect(project) ?? []);
}

const NODE_LOCKFILES = [
  ['pnpm', 'pnpm-lock.yaml'],
  ['yarn', 'yarn.lock'],
  ['npm', 'npm-shrinkwrap.json'],
  ['npm', 'package-lock.json'],
] as const;

function node(project: Project): Toolchain | undefined {
  if (!project.has('package.json')) return undefined;
  const locksAt = (level: string): (typeof NODE_LOCKFILES)[number][] =>
    NODE_LOCKFILES.filter(([, file]) => project.hasLock(level, file, 'package.json'));
  const isWorkspace = (level: string): boolean =>
    project.has(`${level}pnpm-workspace.yaml`) || Boolean(readPackage(project, level).workspaces);
  const root = locksAt('').length > 0 ? '' : (project.levels.find(isWorkspace) ?? '');

  const [, declared, major] =
    /^(npm|pnpm|yarn)@(\d+)/.exec(readPackage(project, root).packageManager ?? '') ?? [];
  const manager =
    declared ?? locksAt(root)[0]?.[0] ?? (project.has(`${root}pnpm-workspace.yaml`) ? 'pnpm' : 'npm');
  const lockfile = locksAt(root).find(([owner]) => owner === manager)?.[1];
  const berry = manager === 'yarn' && (Number(major) > 1 || project.has(`${root}.yarnrc.yml`));

  // Without a lockfile none is written, or it would be committed with the first mission.
  let setup = `${manager} install ${lockfile ? '--frozen-lockfile' : '--no-lockfile'}`;
  if (berry) setup = lockfile ? 'yarn install --immutable' : 'yarn install';
  if (manager === 'npm') setup = lockfile ? 'npm ci' : 'npm install --no-package-lock';
  // Inside a workspace member, npm would leave out the tools that the root provides.
  if (manager === 'npm' && root) setup += ` --prefix ${root.slice(0, -1)}`;

  const settings = ['pnpm-workspace.yaml', '.npmrc', '.yarnrc.yml'].filter((file) =>
    project.has(root + file),
  );
  const test = readPackage(project, '').scripts?.test;
  return {
    setup,
    inputs: under(root, isWorkspace(root) ? '**/package.json' : 'package.json', lockfile, ...settings),
    verify: test && !test.includes('no test specified') ? `${manager} test` : undefined,
    allow: [...withArguments(`${manager} test`), `${manager} run *`],
  };
}

function python(project: Project): Toolchain | undefined {
  if (!project.has('pyproject.toml')) return undefined;
  const workspace = project.levels.find((level) =>
    project.read(`${level}pyproject.toml`).includes('[tool.uv.workspace]'),
  );
  const root = workspace ?? '';
  const manifests = project.read('pyproject.toml') + project.read(`${root}pyproject.toml`);
  const tool =
    ['uv', 'poetry'].find((name) => project.has(`${root}${name}.lock`)) ??
    /^\[tool\.(uv|poetry)\b/m.exec(manifests)?.[1];
  if (!tool) return undefined;

  const sync = [
    'uv sync',
    project.hasLock(root, 'uv.lock', 'pyproject.toml') && '--frozen',
    workspace !== undefined && '--all-packages',
  ];
  const verify = /\bpytest\b/.test(manifests) ? `${tool} run pytest` : undefined;
  return {
    setup: tool === 'uv' ? sync.filter(Boolean).join(' ') : 'poetry install --no-interaction',
    inputs: under(root, workspace === undefined ? 'pyproject.toml' : '**/pyproject.toml', `${tool}.lock`),
    verify,
    allow: verify ? withArguments(verify) : [],
  };
}

function cargo(project: Project): Toolchain | undefined {
  if (!project.has('Cargo.toml')) return undefined;
  const workspace = project.levels.find((level) =>
    /^\[workspace\b/m.test(project.read(`${level}Cargo.toml`)),
  );
  const root = workspace ?? '';
  return {
    setup: project.hasLock(root, 'Cargo.lock', 'Cargo.toml') ? 'cargo fetch --locked' : 'cargo fetch',
    inputs: under(root, '**/Cargo.toml', 'Cargo.lock'),
    verify: workspace === '' ? 'cargo test --workspace' : 'cargo test',
    allow: withArguments('cargo build', 'cargo check', 'cargo clippy', 'cargo fmt', 'cargo test'),
  };
}

function go(project: Project): Toolchain | undefined {
  const root = project.levels.find(
    (level) => project.has(`${level}go.work`) || project.has(`${level}go.mod`),
  );
  // Below a module's root, the folder is Go's only if it holds no other kind of project.
  const isOther = ['package.json', 'pyproject.toml', 'Cargo.toml'].some((file) => project.has(file));
  if (root === undefined || (root !== '' && isOther)) return undefined;
  // "./..." stops at the border of a module, so a workspace's modules are named one by one.
  const used = [...project.read('go.work').matchAll(/^\s*(?:use\s+)?(\.[\w./-]*)\s*(?:\/\/.*)?$/gm)];
  const packages = used.length > 0 ? used.map(([, module]) => `${module}/...`) : ['./...'];
  return {
    setup: 'go mod download',
    inputs: under(root, '**/go.mod', '**/go.sum', used.length > 0 ? 'go.work' : undefined),
    verify: `go test ${packages.join(' ')}`,
    allow: withArguments('go build', 'go fmt', 'go test', 'go vet'),
  };
}

function readPackage(project: Project, level: string): PackageJson {
  try {
    return { ...(JSON.parse(project.read(`${level}package.json`) || '{}') as PackageJson) };
  } catch (error) {
    throw new UsageError(`Fix ${level}package.json first: ${messageOf(error)}`);
  }
}

function under(root: string, ...files: (string | undefined)[]): string[] {
  return files.flatMap((file) => (file ? root + file : []));
}

function withArguments(...commands: string[]): string[] {
  return commands.flatMap((command) => [command, `${command} *`]);
}
