import { randomBytes } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { type CodeServerOptions, profileArgs, startCodeServer } from '../test/rig/editor/code-server.ts';
import { displayEnv, hasDisplay } from '../test/rig/editor/desktop.ts';
import { writeSettings } from '../test/rig/editor/settings.ts';
import { checkout, packageExtension } from '../test/rig/editor/vsix.ts';

// In a remote window's terminal, `code` only forwards to that window and cannot load an extension.
const desktop = hasDisplay && !process.env.VSCODE_IPC_HOOK_CLI && which.sync('code', { nothrow: true });
const withFleet = ['--new-window', `--extensionDevelopmentPath=${checkout}`];

const [folder] = process.argv.slice(2);
await (folder ? openOwn(resolve(process.env.INIT_CWD ?? '', folder)) : openSample());

async function openOwn(folder: string): Promise<void> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    console.error(`${folder} is not a folder.`);
    process.exit(2);
  }
  // Agents and setup commands would otherwise take this checkout's npm settings for the user's.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD$)/.test(name)),
  );
  env.PATH = env.PATH?.split(delimiter)
    .filter((entry) => !/node_modules[\\/]\.bin$|node-gyp-bin$/.test(entry))
    .join(delimiter);
  if (desktop) return void (await execa(desktop, [...withFleet, folder], { env, extendEnv: false }));

  // Missions outlive the editor and run from the installed extension, so the profile is kept.
  const profile = join(checkout, '.cache', 'editor');
  if (!existsSync(profile)) writeSettings(profile, { 'security.workspace.trust.startupPrompt': 'once' });
  await serve(folder, { profile, env });
}

async function openSample(): Promise<void> {
  await import('../test/rig/install.js');
  const { createSandbox, startModel } = await import('../test/rig/index.ts');
  const { createSample } = await import('../test/rig/editor/sample.ts');
  const model = await startModel();
  const sandbox = await createSandbox(model);
  try {
    const repo = await createSample(sandbox, model);
    const profile = join(sandbox.root, 'editor');
    const args = ['--disable-workspace-trust'];
    writeSettings(profile, { 'workbench.startupEditor': 'readme' });
    console.log(
      '\nThe sample runs the real Claude Code and Codex against a scripted model. It needs no account.',
    );
    if (desktop) {
      const env = { ...sandbox.env, ...displayEnv };
      const own = [...profileArgs(profile), '--use-inmemory-secretstorage', '--wait'];
      const window = execa(desktop, [...withFleet, ...own, ...args, repo], { env, extendEnv: false });
      await Promise.race([window, interrupted()]);
    } else {
      await serve(repo, { profile, env: sandbox.env, args });
    }
  } finally {
    await sandbox.dispose();
    await model.stop();
  }
}

async function serve(
  folder: string,
  options: Pick<CodeServerOptions, 'profile' | 'env' | 'args'>,
): Promise<void> {
  const password = randomBytes(12).toString('hex');
  const server = await startCodeServer({ ...options, password, vsix: await packageExtension() });
  const url = `${server.url}?folder=${encodeURIComponent(folder)}`;
  console.log(`\n  Open      ${url}\n  Password  ${password}\n\nCtrl-C closes the editor.`);
  if (hasDisplay)
    void execa(process.platform === 'darwin' ? 'open' : 'xdg-open', [url], {
      reject: false,
      stdio: 'ignore',
    });
  await interrupted();
  await server.stop();
}

/** The listeners stay, since npm passes on a signal that the terminal has already sent. */
function interrupted(): Promise<unknown> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
}
