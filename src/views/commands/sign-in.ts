import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { catalog } from '../../adapters/catalog.ts';
import { accountOf } from '../../core/adapter/account.ts';
import { findBuiltIn } from '../../core/adapter/catalog.ts';
import { findProgram } from '../../core/adapter/cli.ts';
import { UsageError } from '../../core/errors.ts';
import { makePrivateFolder } from '../../core/files.ts';
import { parseAsEdited } from '../config/documents.ts';
import { notify } from '../messages.ts';
import { wholePath } from '../search-path.ts';
import type { WorkspaceFleet } from '../workspace-fleet.ts';

/** Runs the vendor's own sign-in on a ship's login, and says how the ship stands afterwards. */
export async function signIn(fleet: WorkspaceFleet, id: string): Promise<void> {
  const ship = parseAsEdited(fleet.folder).config?.ships.find((each) => each.id === id);
  if (!ship) throw new UsageError(`The config has no ship "${id}", or has an error.`);
  const { title = ship.adapter, cli } = findBuiltIn(catalog, ship.adapter) ?? {};
  if (!cli?.signIn) throw new UsageError(`${title} has no sign-in that Fleet can open.`);

  const PATH = await wholePath();
  const account = accountOf(ship, await fleet.locate());
  const { configDir } = account;
  const login =
    configDir && cli.configDirVariable ? { [cli.configDirVariable]: makePrivateFolder(configDir) } : {};
  // No shell comes between, since a profile that names a login's folder would have that login replaced.
  const terminal = vscode.window.createTerminal({
    name: `Sign in: ${id}`,
    shellPath: findProgram({ title, ...cli }, account),
    shellArgs: cli.signIn.split(' ').slice(1),
    cwd: homedir(),
    env: { PATH, ...login, ...account.env },
    iconPath: new vscode.ThemeIcon('account'),
    isTransient: true,
  });
  await untilFinished(terminal);

  await fleet.send('probeShips', {});
  const problem = fleet.snapshot.ships.find((each) => each.id === id)?.problem;
  if (problem) notify('warning', `${id} cannot work yet. ${problem}`);
  else notify('info', `${id} is signed in.`);
}

/** Shows a terminal, and waits until it closes or a command in it ends. */
export function untilFinished(terminal: vscode.Terminal): Promise<void> {
  terminal.show();
  return new Promise((resolve) => {
    const finish = (finished: vscode.Terminal): void => {
      if (finished !== terminal) return;
      listeners.dispose();
      resolve();
    };
    const listeners = vscode.Disposable.from(
      vscode.window.onDidCloseTerminal(finish),
      vscode.window.onDidEndTerminalShellExecution((ended) => finish(ended.terminal)),
    );
  });
}
