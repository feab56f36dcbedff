import * as vscode from 'vscode';
import { templates } from '../../core/plan/plan.ts';
import { accepted } from '../commands/quick-pick.ts';

const TEMPLATES: vscode.QuickPickItem[] = [
  { label: 'templates', kind: vscode.QuickPickItemKind.Separator },
  ...templates.map(({ title, goal }) => ({ label: title, detail: goal })),
];
const TYPED = [{ label: 'Plan this goal', iconPath: new vscode.ThemeIcon('sparkle'), alwaysShow: true }];

/** What the user types, or else the goal of the template that they pick. */
export async function askGoal(): Promise<string> {
  const pick = vscode.window.createQuickPick();
  pick.title = 'Plan';
  pick.placeholder = 'Describe a goal to split into missions, or select a template';
  pick.items = TEMPLATES;
  pick.onDidChangeValue((value) => (pick.items = value.trim() ? TYPED : TEMPLATES));
  return accepted(pick, () => pick.value.trim() || pick.selectedItems[0]?.detail);
}
