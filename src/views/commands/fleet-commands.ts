import { basename } from 'node:path';
import * as vscode from 'vscode';
import { catalog } from '../../adapters/catalog.ts';
import { initConfig } from '../../core/config/init.ts';
import type { Position } from '../../core/config/types.ts';
import { configUri, saveConfig } from '../config/documents.ts';
import { workspaceFolders } from '../config/find-fleets.ts';
import type { Fleets } from '../fleets.ts';
import { confirm, notify } from '../messages.ts';
import type { NewMissionPanel } from '../panels/new-mission-panel.ts';
import { inert } from '../present/inert.ts';
import { wholePath } from '../search-path.ts';
import { requireTrust, type WorkspaceFleet } from '../workspace-fleet.ts';
import { chooseFleet, chooseOne, type CommandTable, namedFleet } from './targets.ts';

export function fleetCommands(fleets: Fleets, newMission: NewMissionPanel): CommandTable {
  const namedOrAll = (argument: unknown): WorkspaceFleet[] => {
    const named = namedFleet(fleets, argument);
    return named ? [named] : fleets.all;
  };

  return {
    'fleet.init': async () => {
      await vscode.window.showTextDocument(vscode.Uri.file(await initialize(fleets)));
    },
    'fleet.newMission': async (argument) => {
      if (fleets.all.length === 0) await initialize(fleets);
      await newMission.open(await chooseFleet(fleets, argument), argument);
    },
    'fleet.openConfig': async (argument) => openConfig(await chooseFleet(fleets, argument)),
    'fleet.runAll': async (argument) => runAll(await chooseFleet(fleets, argument), false),
    'fleet.runAllUnattended': async (argument) => runAll(await chooseFleet(fleets, argument), true),
    'fleet.stopAll': (argument) => Promise.all(namedOrAll(argument).map((fleet) => fleet.send('stop', {}))),
    'fleet.acceptConfig': async (argument) => acceptConfig(await chooseFleet(fleets, argument)),
    'fleet.refresh': () =>
      vscode.window.withProgress({ location: { viewId: 'fleet.tree' } }, async () => {
        await fleets.refresh();
        for (const fleet of fleets.all) {
          await fleet.send('reloadConfig', {});
          await fleet.send('probeShips', {});
        }
      }),
  };
}

/** Gives the new config's path. */
async function initialize(fleets: Fleets): Promise<string> {
  requireTrust();
  const items = workspaceFolders().map((folder) => ({ label: inert(basename(folder)), description: folder }));
  const chosen = await chooseOne(items, 'Select a folder for the fleet', 'Open a git repository first.');
  await wholePath();
  const { path, agents } = await initConfig(chosen.description, catalog);
  await fleets.refresh();
  if (agents.length > 0)
    notify('info', 'Wrote .fleet/config.yml. Commit it to share the fleet with your team.');
  else
    notify(
      'warning',
      'Wrote .fleet/config.yml, but found no coding agent. Its ship says how to install one.',
    );
  return path;
}

/** Opens at the first error, if there is one. */
async function openConfig({ folder, snapshot }: WorkspaceFleet): Promise<void> {
  const error: Position | undefined = snapshot.problems.find(({ severity }) => severity === 'error');
  const at = error && new vscode.Position(error.line - 1, error.column - 1);
  await vscode.window.showTextDocument(configUri(folder, error?.file ?? 'shared'), {
    selection: at && new vscode.Range(at, at),
  });
}

async function runAll(fleet: WorkspaceFleet, unattended: boolean): Promise<void> {
  await saveConfig(fleet.folder);
  const { ids } = await fleet.send('run', { unattended });
  if (ids.length > 0) return;
  notify('info', 'No mission is left to run.', {
    'New Mission': () => vscode.commands.executeCommand('fleet.newMission', { folder: fleet.folder }),
  });
}

async function acceptConfig(fleet: WorkspaceFleet): Promise<void> {
  const listChanges = (): string =>
    fleet.snapshot.unacceptedChanges.map((change) => `• ${change}`).join('\n');
  const shown = listChanges();
  if (!shown) return notify('info', 'No change to the config is waiting to be accepted.');
  await confirm(`Accept these changes to the config of ${fleet.name}?`, shown, 'Accept');
  // The file may have changed again behind the dialog.
  await (listChanges() === shown ? fleet.send('acceptConfig', {}) : acceptConfig(fleet));
}
