import * as vscode from 'vscode';
import type { Fleets } from '../fleets.ts';
import { actionsOf } from '../present/mission-actions.ts';
import { activeReview } from './diffs.ts';
import { missionFileAt } from './documents.ts';
import { watchOpenFiles } from './open-files.ts';

/** Keeps reviews up to date with the user's own edits, and tells the menus what the active one offers. */
export function watchReviews(fleets: Fleets): vscode.Disposable {
  let shown: string | undefined;
  const offerActions = (): void => {
    const owner = activeReview(fleets);
    const actions = owner ? actionsOf(owner.mission, owner.fleet.unsent(owner.mission)).join(' ') : '';
    if (actions !== shown) void vscode.commands.executeCommand('setContext', 'fleet.reviewing', actions);
    shown = actions;
  };
  return vscode.Disposable.from(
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
