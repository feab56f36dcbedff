import { existsSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { catalog } from '../../adapters/catalog.ts';
import { configPath, readConfigTexts } from '../../core/config/files.ts';
import { parseConfig } from '../../core/config/parse.ts';
import type { ConfigFile, ParsedConfig } from '../../core/config/types.ts';
import { CONFIG_FILES } from './find-fleets.ts';

export const CONFIG_SELECTOR: vscode.DocumentSelector = { scheme: 'file', pattern: CONFIG_FILES };

export interface ConfigDocument {
  document: vscode.TextDocument;
  /** The folder that holds `.fleet/`, as the editor spells it. */
  folder: string;
  file: ConfigFile;
}

export function asConfigDocument(document: vscode.TextDocument): ConfigDocument | undefined {
  if (!vscode.languages.match(CONFIG_SELECTOR, document)) return undefined;
  const folder = dirname(dirname(document.uri.fsPath));
  return { document, folder, file: document.uri.fsPath === configPath(folder, 'local') ? 'local' : 'shared' };
}

export function openConfigDocuments(): ConfigDocument[] {
  return vscode.workspace.textDocuments.flatMap((document) => asConfigDocument(document) ?? []);
}

export function configUri(folder: string, file: ConfigFile): vscode.Uri {
  return vscode.Uri.file(configPath(folder, file));
}

/** The config as the user sees it, unsaved edits included. */
export function parseAsEdited(folder: string): ParsedConfig {
  const texts = readConfigTexts(folder);
  for (const { document, file } of unsavedDocuments(folder)) texts[file] = document.getText();
  return parseConfig(texts, catalog);
}

/** Running means running what is on the screen. */
export async function saveConfig(folder: string): Promise<void> {
  for (const { document } of unsavedDocuments(folder)) await document.save();
}

/** The editor keeps a path as it was opened, where git resolves symbolic links. */
export function isSameFolder(one: string, other: string): boolean {
  return existsSync(one) && existsSync(other) && realpathSync.native(one) === realpathSync.native(other);
}

function unsavedDocuments(folder: string): ConfigDocument[] {
  return openConfigDocuments().filter((open) => open.document.isDirty && isSameFolder(open.folder, folder));
}
