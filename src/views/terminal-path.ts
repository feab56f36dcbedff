import { delimiter } from 'node:path';
import type * as vscode from 'vscode';

/** The launchers in media/bin run the `fleet` command on the editor's own Node, so none has to be installed. */
export function putFleetOnPath(context: vscode.ExtensionContext): void {
  const variables = context.environmentVariableCollection;
  variables.description = 'Provides the `fleet` command';
  variables.prepend('PATH', context.asAbsolutePath('media/bin') + delimiter);
  variables.replace('FLEET_EDITOR_NODE', process.execPath);
}
