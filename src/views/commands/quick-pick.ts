import type * as vscode from 'vscode';
import { answered } from '../messages.ts';

/** Shows a quick pick until the user accepts it and `read` has an answer. Throws as `answered` does. */
export function accepted<Answer>(
  pick: vscode.QuickPick<vscode.QuickPickItem>,
  read: () => Answer | undefined,
): Promise<Answer> {
  const answer = new Promise<Answer | undefined>((resolve) => {
    pick.onDidHide(() => resolve(undefined));
    pick.onDidAccept(() => {
      const value = read();
      if (value !== undefined) resolve(value);
    });
  });
  pick.ignoreFocusOut = true;
  pick.show();
  return answered(answer.finally(() => pick.dispose()));
}
