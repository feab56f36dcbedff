import * as vscode from 'vscode';
import type { Fleets } from '../fleets.ts';
import { showError } from '../messages.ts';
import { activeReview, closeReviews } from './diffs.ts';
import { missionFileAt } from './documents.ts';
import { watchOpenFiles } from './open-files.ts';

/** Keeps reviews up to date with the user's own edits, and tells the menus what the active one offers. */
export function watchReviews(fleets: Fleets): vscode.Disposable {
  let shown: string | undefined;
  const offerActions = (): void => {
    const owner = activeReview(fleets);
    const actions = owner ? owner.fleet.actions(owner.mission).join(' ') : '';
    if (actions !== shown) void vscode.commands.executeCommand('setContext', 'fleet.reviewing', actions);
    shown = actions;
  };
  // A worktree's folder goes on to another mission, whose files an old review would then edit.
  const worktrees = new Map<string, string | undefined>();
  const closeStale = (): void => {
    for (const owner of fleets.missions.filter(({ fleet }) => fleet.reviews)) {
      const { id, worktree } = owner.mission;
      const key = `${owner.fleet.folder}\n${id}`;
      const isStale = worktrees.has(key) ? worktrees.get(key) !== worktree : !worktree;
      worktrees.set(key, worktree);
      if (isStale) closeReviews(owner).catch(showError);
    }
  };
  return vscode.Disposable.from(
    fleets.onDidChange(closeStale),
    watchOpenFiles(fleets),
    fleets.onDidChange(offerActions),
    vscode.window.tabGroups.onDidChangeTabs(offerActions),
    vscode.window.tabGroups.onDidChangeTabGroups(offerActions),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => missionFileAt(fleets, uri)?.fleet.reviews?.refresh()),
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused) for (const { reviews } of fleets.all) reviews?.refresh();
    }),
  );
}
