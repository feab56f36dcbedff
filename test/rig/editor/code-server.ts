import { once } from 'node:events';
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import which from 'which';
import { cached, isCached } from './cache.ts';

const CONDA_VERSION = '4.114.0';
/** The last that runs on Node 20. It is VS Code 1.100, the oldest that Fleet supports. */
const NPM_VERSION = '4.100.3';

export interface CodeServerOptions {
  /** Holds its settings, state and extensions. */
  profile: string;
  vsix: string;
  env: NodeJS.ProcessEnv;
  /** Without one, anyone who can reach the port has a shell. */
  password?: string;
  args?: string[];
}

export interface CodeServer {
  url: string;
  /** Ends the server and its extension hosts. What they detached lives on. */
  stop(): Promise<void>;
}

/** Starts code-server on a free loopback port, with the extension installed. */
export async function startCodeServer(options: CodeServerOptions): Promise<CodeServer> {
  const { profile, vsix, password, args = [] } = options;
  const [node, entry] = await installCodeServer();
  const config = join(profile, 'config.yaml');
  const auth = password ? { auth: 'password', password } : { auth: 'none' };
  mkdirSync(profile, { recursive: true });
  writeFileSync(config, JSON.stringify({ 'bind-addr': '127.0.0.1:0', ...auth }), { mode: 0o600 });

  // VSCODE_CLI keeps the editor from replacing this environment with a login shell's.
  const env = { ...options.env, EXTENSIONS_GALLERY: '{}', VSCODE_CLI: '1' };
  const command = [entry, '--config', config, ...profileArgs(profile)];
  await execa(node, [...command, '--install-extension', vsix, '--force'], { env, extendEnv: false });

  const off = ['telemetry', 'update-check', 'getting-started-override', 'proxy'];
  const server = spawn(node, [...command, ...off.map((feature) => `--disable-${feature}`), ...args], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(server, 'exit');
  const url = await new Promise<string>((resolve, reject) => {
    let errors = '';
    server.stderr.on('data', (text) => (errors = (errors + text).slice(-4000)));
    void exited.then(() => reject(new Error(`code-server ended before it was ready.\n${errors}`)));
    createInterface(server.stdout).on('line', (line) => {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
  });

  return {
    url,
    async stop() {
      if (server.exitCode === null && server.signalCode === null) process.kill(-server.pid!, 'SIGTERM');
      await exited;
    },
  };
}

export function profileArgs(profile: string): string[] {
  return ['--user-data-dir', join(profile, 'user'), '--extensions-dir', join(profile, 'extensions')];
}

/** Gives the Node and the script that start it. `FLEET_CODE_SERVER` may name a conda environment that has it. */
export async function installCodeServer(): Promise<[node: string, entry: string]> {
  const fromConda = `code-server-${CONDA_VERSION}`;
  const useConda = isCached(fromConda) || which.sync('micromamba', { nothrow: true });
  const prefix = process.env.FLEET_CODE_SERVER || (useConda && (await cached(fromConda, installFromConda)));
  if (prefix) {
    const entry = join(prefix, 'share/code-server/out/node/entry.js');
    if (!existsSync(entry)) throw new Error(`There is no code-server at ${entry}`);
    return [join(prefix, 'bin/node'), entry];
  }
  const folder = await cached(`code-server-${NPM_VERSION}`, installFromNpm);
  return [process.execPath, join(folder, 'node_modules/code-server/out/node/entry.js')];
}

const showing = execa({ stdin: 'ignore', stdout: 2, stderr: 2 });

async function installFromConda(prefix: string): Promise<void> {
  await showing`micromamba create --yes --quiet --prefix ${prefix} --override-channels --channel conda-forge code-server=${CONDA_VERSION}`;
}

/** Its own install script compiles more than it needs, and fails without Kerberos headers. */
async function installFromNpm(folder: string): Promise<void> {
  const npm = (cwd: string, ...args: string[]) => showing({ cwd })`npm ${args} --no-audit --no-fund`;
  const vscode = join(folder, 'node_modules/code-server/lib/vscode');
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{}');
  await npm(folder, 'install', `code-server@${NPM_VERSION}`, '--ignore-scripts');
  await npm(folder, 'rebuild', 'argon2');
  for (const cwd of [vscode, join(vscode, 'extensions')]) {
    await npm(cwd, 'install', '--omit=dev', '--ignore-scripts');
  }
  await npm(vscode, 'rebuild', '@vscode/spdlog', '@parcel/watcher');
  // The terminal. `npm rebuild` would also run a script of its own that needs a download.
  await npm(join(vscode, 'node_modules/node-pty'), 'exec', '--call', 'node-gyp rebuild');
}
