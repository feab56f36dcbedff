import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { eventually } from './eventually.ts';
import { vendorNamed, vendors, type VendorName } from './vendors/index.ts';

const exec = promisify(execFile);

/** File contents by relative path. */
type Files = Record<string, string | Buffer>;

export interface Login {
  vendor: VendorName;
  configDir: string;
  /** What the model sees as `request.credential`. */
  credential: string;
}

interface SandboxOptions {
  /** The CLIs on PATH. Default: `vendors`. */
  installed?: VendorName[];
  /** The CLIs with an ambient subscription login. Default: all. */
  signedIn?: VendorName[];
}

export async function createSandbox(model: { url: string }, options: SandboxOptions = {}): Promise<Sandbox> {
  return new Sandbox(model.url, options);
}

/** A user's machine in miniature, which shares no login, setting or agent with the real one. */
export class Sandbox {
  // Codex's sandbox leaves /tmp writable, and a folder in a checkout would inherit its instructions.
  readonly root = realpathSync(mkdtempSync('/var/tmp/fleet-'));
  readonly home = join(this.root, 'home');
  readonly fleetHome = join(this.home, '.fleet');
  /** First on PATH. Put a program here to have it found. */
  readonly bin = join(this.root, 'bin');
  /** The whole environment for anything that starts in the sandbox. */
  readonly env: Record<string, string>;
  /** The ambient logins. */
  readonly logins = {} as Record<VendorName, Login>;

  readonly #modelUrl: string;
  #repos = 0;

  constructor(modelUrl: string, { installed = vendors, signedIn }: SandboxOptions) {
    this.#modelUrl = modelUrl;
    const tools = join(this.root, 'tools');
    const temp = join(this.root, 'tmp');
    for (const folder of [this.bin, tools, temp]) mkdirSync(folder);
    linkSystemTools(tools);
    this.write(this.home, {
      '.gitconfig': '[user]\nname = Test User\nemail = user@example.test\n[init]\ndefaultBranch = main\n',
    });
    this.env = {
      HOME: this.home,
      FLEET_HOME: this.fleetHome,
      PATH: [this.bin, tools].join(delimiter),
      TMPDIR: temp,
      SHELL: join(tools, 'bash'),
      LANG: 'C.UTF-8',
      GIT_CONFIG_NOSYSTEM: '1',
      npm_config_update_notifier: 'false',
      RIG_SANDBOX: this.root,
    };

    for (const name of new Set([...vendors, ...installed])) {
      const { command, configDir, env } = vendorNamed(name);
      Object.assign(this.env, env(`${modelUrl}/${name}`));
      this.logins[name] = this.addLogin(name, 'ambient', {
        configDir: join(this.home, configDir),
        signedIn: signedIn?.includes(name),
      });
      if (installed.includes(name))
        symlinkSync(join(import.meta.dirname, 'node_modules/.bin', command), join(this.bin, command));
    }
  }

  /** Makes another config folder with a made-up subscription login. `model.setQuota` takes the result. */
  addLogin(
    vendor: VendorName,
    name: string,
    { configDir = join(this.home, `.${vendor}-${name}`), signedIn = true } = {},
  ): Login {
    const { settings, login } = vendorNamed(vendor);
    const { credential, files } = login(name);
    this.write(configDir, { ...settings?.(`${this.#modelUrl}/${vendor}`), ...(signedIn && files) });
    return { vendor, configDir, credential };
  }

  /** Makes a repository with `files` committed on `main`, and returns its path. */
  async createRepo(
    files: Files = { 'README.md': '# Sample\n' },
    name = `repo-${++this.#repos}`,
  ): Promise<string> {
    const repo = join(this.root, name);
    this.write(repo, files);
    await this.git(repo, 'init', '--quiet');
    await this.git(repo, 'add', '--all');
    await this.git(repo, 'commit', '--quiet', '--allow-empty', '--message', 'Start');
    return repo;
  }

  /** Runs git and returns what it printed, without the last newline. */
  async git(cwd: string, ...args: string[]): Promise<string> {
    return (await exec('git', args, { cwd, env: this.env, maxBuffer: Infinity })).stdout.trimEnd();
  }

  /** Writes files and their folders. One that starts with `#!` is made executable. */
  write(folder: string, files: Files): void {
    mkdirSync(folder, { recursive: true });
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      const mode = typeof content === 'string' && content.startsWith('#!') ? 0o755 : 0o644;
      writeFileSync(join(folder, path), content, { mode });
    }
  }

  /** The live processes that inherited the sandbox's environment. */
  async processes(): Promise<{ pid: number; command: string }[]> {
    const [withEnvironment, plain] = await Promise.all([listProcesses('axeww'), listProcesses('axww')]);
    const marker = `RIG_SANDBOX=${this.root}`;
    const ours = new Set(
      withEnvironment.filter(({ command }) => command.includes(marker)).map(({ pid }) => pid),
    );
    return plain.filter(({ pid }) => ours.has(pid));
  }

  /** Kills the sandbox's processes and deletes its files. */
  async dispose(): Promise<void> {
    await eventually(async () => {
      const live = await this.processes();
      for (const { pid } of live) process.kill(pid, 'SIGKILL');
      return live.length === 0;
    }, "the sandbox's processes to end");
    await rm(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A global npm install can put an agent among the system's tools, so they are linked one by one. */
function linkSystemTools(folder: string): void {
  const agents = /^(claude|codex|gemini|opencode|copilot|cursor|agent$|amp$|aider|fleet$)/;
  const tools = new Map<string, string>();
  for (const system of ['/bin', '/usr/bin']) {
    for (const name of readdirSync(system)) if (!agents.test(name)) tools.set(name, join(system, name));
  }
  for (const name of ['git', 'npm', 'npx']) tools.set(name, which.sync(name));
  tools.set('node', process.execPath);
  for (const [name, target] of tools) symlinkSync(target, join(folder, name));
}

async function listProcesses(flags: string) {
  const { stdout } = await exec('/bin/ps', [flags, '-o', 'pid=,command='], { env: {}, maxBuffer: Infinity });
  return [...stdout.matchAll(/^ *(\d+) (.*)$/gm)].map(([, pid, command]) => ({ pid: Number(pid), command }));
}
