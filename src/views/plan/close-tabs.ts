import * as vscode from 'vscode';

export async function closeTabs(matches: (tab: vscode.Tab) => boolean): Promise<void> {
  const { tabGroups } = vscode.window;
  const matching = tabGroups.all.flatMap(({ tabs }) => tabs).filter(matches);
  if (matching.length > 0) await tabGroups.close(matching);
}
