import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } from '@vscode/test-electron';
import { execa } from 'execa';
import { _electron } from 'playwright-core';
import { cached, isCached } from './cache.ts';
import { profileArgs } from './code-server.ts';
import type { Launch, Launched } from './launch.ts';

const VERSION = '1.114.0';
const NAME = `vscode-${VERSION}`;

/** What a window needs in order to appear. */
export const displayEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR)$/.test(name),
  ),
) as Record<string, string>;

export const hasDisplay =
  process.platform !== 'linux' || Boolean(displayEnv.DISPLAY || displayEnv.WAYLAND_DISPLAY);

export function hasDesktop(): boolean {
  return isCached(NAME);
}

/** Gives the path of desktop VS Code, which is downloaded once. */
export async function installDesktop(): Promise<string> {
  const download = (cachePath: string) => downloadAndUnzipVSCode({ version: VERSION, cachePath });
  return download(await cached(NAME, download));
}

export async function launchDesktop({ profile, vsix, path, args, ...launch }: Launch): Promise<Launched> {
  const executablePath = await installDesktop();
  const env = { ...launch.env, ...displayEnv, VSCODE_CLI: '1' };
  const own = [...profileArgs(profile), '--no-sandbox'];
  const cli = resolveCliPathFromVSCodeExecutablePath(executablePath);
  await execa(cli, [...own, '--install-extension', vsix, '--force'], { env, extendEnv: false });

  const quiet = ['--disable-updates', '--skip-release-notes', '--use-inmemory-secretstorage'];
  const app = await _electron.launch({ executablePath, env, args: [...own, ...quiet, ...args, path] });
  return { page: await app.firstWindow(), quit: () => app.close() };
}
