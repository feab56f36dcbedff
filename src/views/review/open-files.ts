import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Fleets } from '../fleets.ts';
import { missionFileAt } from './documents.ts';

/** The editor watches a file outside the workspace only in a tab of its own, so a review would miss the agent's edits. */
export function watchOpenFiles(fleets: Fleets): vscode.Disposable {
  const watchers = new Map<string, vscode.Disposable>();
  const update = (): void => {
    const folders = new Map(
      vscode.workspace.textDocuments
        .filter(({ uri }) => uri.scheme === 'file' && missionFileAt(fleets, uri))
        .map(({ uri }) => [posix.dirname(uri.path), vscode.Uri.joinPath(uri, '..')]),
    );
    for (const [key, watcher] of watchers) {
      if (folders.delete(key)) continue;
      watcher.dispose();
      watchers.delete(key);
    }
    for (const [key, folder] of folders) {
      watchers.set(key, vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, '*')));
    }
  };
  return vscode.Disposable.from(
    fleets.onDidChange(update),
    vscode.workspace.onDidOpenTextDocument(update),
    vscode.workspace.onDidCloseTextDocument(update),
    { dispose: () => watchers.forEach((watcher) => void watcher.dispose()) },
  );
}
