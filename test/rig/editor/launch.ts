import { cpSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import type { Sandbox } from '../index.ts';
import { findChromium, launchInBrowser } from './browser.ts';
import { installCodeServer } from './code-server.ts';
import { hasDesktop, hasDisplay, installDesktop, launchDesktop } from './desktop.ts';
import { Editor } from './editor.ts';
import { writeSettings } from './settings.ts';
import { packageExtension } from './vsix.ts';

export interface Launch {
  /** A folder or a .code-workspace file. */
  path: string;
  profile: string;
  vsix: string;
  env: Record<string, string>;
  args: string[];
}

export interface Launched {
  page: Page;
  /** Ends the editor and its extension host. */
  quit(): Promise<void>;
}

export interface EditorOptions {
  /** With `false`, the workspace opens in Restricted Mode. */
  trusted?: boolean;
  settings?: object;
  keybindings?: object[];
  /** The folder of another extension to install. */
  extension?: string;
}

/** `desktop` or `code-server`. By default, the desktop where there is a display and it can be downloaded. */
const wanted = process.env.FLEET_TEST_EDITOR;

/** Opens a folder or a .code-workspace file in a new editor inside the sandbox, with the packaged extension. */
export async function launchEditor(
  sandbox: Sandbox,
  path: string,
  options: EditorOptions = {},
): Promise<Editor> {
  const { trusted = true, settings, keybindings = [], extension } = options;
  const profile = mkdtempSync(join(sandbox.root, 'editor-'));
  // A terminal that draws on a canvas has no text to read.
  writeSettings(profile, { 'terminal.integrated.gpuAcceleration': 'off', ...settings });
  sandbox.write(profile, { 'user/User/keybindings.json': JSON.stringify(keybindings) });
  if (extension) cpSync(extension, join(profile, 'extensions', 'other'), { recursive: true });

  // Fleet asks a login shell for its PATH, and the system's profile may lead to agents outside the sandbox.
  sandbox.write(sandbox.home, { '.profile': `[ -t 0 ] || PATH='${sandbox.env.PATH}'\n` });

  const onDesktop = wanted ? wanted === 'desktop' : hasDisplay && hasDesktop();
  const { page, quit } = await (onDesktop ? launchDesktop : launchInBrowser)({
    path,
    profile,
    vsix: await packageExtension(),
    env: sandbox.env,
    args: trusted ? ['--disable-workspace-trust'] : [],
  });
  page.context().setDefaultTimeout(60_000);
  const editor = new Editor(page, quit);
  await editor.showFleet();
  return editor;
}

/** Downloads what `launchEditor` needs, so that it can then run with no network. */
export async function installEditor(): Promise<void> {
  if (wanted ? wanted === 'desktop' : hasDisplay) {
    try {
      return void (await installDesktop());
    } catch (error) {
      if (wanted) throw error;
      console.error(`Desktop VS Code cannot be had, so the tests use code-server. ${error}`);
    }
  }
  findChromium();
  await installCodeServer();
}
