import { createRequire } from 'node:module';
import * as vscode from 'vscode';
import { findFleetFolders, onConfigFilesChanged } from './views/config/find-fleets.ts';
import * as viewTypes from './views/panels/view-types.ts';
import { putFleetOnPath } from './views/terminal-path.ts';
import type * as Views from './views/workbench.ts';

interface Manifest {
  contributes: { commands: { command: string }[] };
}

let workbench: Promise<Views.Workbench> | undefined;

/** Runs in every window, so all the rest is a second bundle that loads once there is a use for it. */
export function activate(context: vscode.ExtensionContext): void {
  const load = (): Promise<Views.Workbench> => {
    const require = createRequire(context.asAbsolutePath('dist/extension.cjs'));
    return (workbench ??= (require('./workbench.cjs') as typeof Views).openWorkbench(context));
  };
  const loadForFleet = (): void => {
    const none = findFleetFolders().length === 0;
    void vscode.commands.executeCommand('setContext', 'fleet.none', none);
    if (!none) void load();
  };

  const { commands } = (context.extension.packageJSON as Manifest).contributes;
  context.subscriptions.push(
    ...commands.map(({ command }) =>
      vscode.commands.registerCommand(command, async (...args: unknown[]) =>
        (await load()).execute(command, args),
      ),
    ),
    ...Object.values(viewTypes).map((viewType) =>
      vscode.window.registerWebviewPanelSerializer(viewType, {
        deserializeWebviewPanel: async (panel, state) => (await load()).restore(panel, state),
      }),
    ),
    vscode.window.registerWebviewViewProvider('fleet.quota', {
      resolveWebviewView: async (view) => (await load()).showQuota(view),
    }),
    onConfigFilesChanged(loadForFleet),
  );
  putFleetOnPath(context);
  loadForFleet();
}

export async function deactivate(): Promise<void> {
  await (await workbench)?.close();
}
