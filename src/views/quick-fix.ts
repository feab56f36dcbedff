import * as vscode from 'vscode';

/** Offers to make a mission of any error or warning. */
export function offerQuickFix(): vscode.Disposable {
  const kind = vscode.CodeActionKind.QuickFix;
  return vscode.languages.registerCodeActionsProvider(
    { scheme: 'file' },
    {
      provideCodeActions({ uri }, _range, { diagnostics }) {
        const serious = diagnostics.filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning);
        if (serious.length === 0 || !vscode.workspace.isTrusted) return [];
        const action = new vscode.CodeAction('Fix in a New Fleet Mission', kind);
        const problems = serious.map((diagnostic) => ({ uri, diagnostic }));
        action.command = { title: action.title, command: 'fleet.newMission', arguments: [{ problems }] };
        return [action];
      },
    },
    { providedCodeActionKinds: [kind] },
  );
}
