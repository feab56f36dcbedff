import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';

export const CONFIG_FILES = '**/.fleet/{config,config.local}.yml';

/** The nearest fleet at or above each workspace folder. It runs no git, so it is safe before trust. */
export function findFleetFolders(): string[] {
  const found = workspaceFolders().flatMap((folder) => nearestFleet(folder) ?? []);
  return [...new Set(found)];
}

export function workspaceFolders(): string[] {
  const folders = vscode.workspace.workspaceFolders ?? [];
  return folders.filter(({ uri }) => uri.scheme === 'file').map(({ uri }) => uri.fsPath);
}

/** Calls back when a config file is written or deleted, or the workspace's folders change. */
export function onConfigFilesChanged(listener: () => void): vscode.Disposable {
  const files = vscode.workspace.createFileSystemWatcher(CONFIG_FILES);
  // A folder that is moved or deleted is reported without the files in it.
  const folders = vscode.workspace.createFileSystemWatcher('**/.fleet');
  for (const watcher of [files, folders]) {
    watcher.onDidCreate(listener);
    watcher.onDidDelete(listener);
  }
  files.onDidChange(listener);
  return vscode.Disposable.from(files, folders, vscode.workspace.onDidChangeWorkspaceFolders(listener));
}

function nearestFleet(folder: string): string | undefined {
  if (['config.yml', 'config.local.yml'].some((name) => existsSync(join(folder, '.fleet', name))))
    return folder;
  const isTop = existsSync(join(folder, '.git')) || dirname(folder) === folder;
  return isTop ? undefined : nearestFleet(dirname(folder));
}
