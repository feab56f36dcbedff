import * as vscode from 'vscode';
import type { MissionView } from '../../core/engine/snapshot.ts';
import type { Fleets } from '../fleets.ts';
import { type MissionAction, OFFERED } from '../present/mission-actions.ts';
import { lookOf } from '../present/mission-look.ts';
import { asConfigDocument, CONFIG_SELECTOR, isSameFolder, parseAsEdited } from './documents.ts';

const LENSES: [MissionAction, string][] = [
  ['run', 'Run'],
  ['resume', 'Resume'],
  ['stop', 'Stop'],
  ['open', 'Open'],
];

/** Puts each mission's actions and state above it in the config. */
export function provideCodeLenses(fleets: Fleets): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  let shown: string | undefined;
  // The editor debounces lenses, so a stream of activity would keep them from ever being redrawn.
  const announceNewStates = (): void => {
    const states = JSON.stringify(fleets.missions.map(({ mission }) => [mission.id, lookOf(mission).label]));
    if (states !== shown) changed.fire();
    shown = states;
  };
  return vscode.Disposable.from(
    changed,
    fleets.onDidChange(announceNewStates),
    vscode.languages.registerCodeLensProvider(CONFIG_SELECTOR, {
      onDidChangeCodeLenses: changed.event,
      provideCodeLenses: (document) => lensesOf(fleets, document),
    }),
  );
}

function lensesOf(fleets: Fleets, document: vscode.TextDocument): vscode.CodeLens[] {
  const config = asConfigDocument(document);
  const fleet = config && fleets.all.find(({ folder }) => isSameFolder(folder, config.folder));
  if (!fleet || !vscode.workspace.isTrusted) return [];

  const { entries } = parseAsEdited(fleet.folder);
  return entries
    .filter(({ kind, file }) => kind === 'mission' && file === config.file)
    .flatMap(({ id, line }) => {
      const range = new vscode.Range(line - 1, 0, line - 1, 0);
      const ref = { folder: fleet.folder, id };
      return commandsFor(fleet.mission(id)).map(
        (command) => new vscode.CodeLens(range, { ...command, arguments: [ref] }),
      );
    });
}

function commandsFor(mission: MissionView | undefined): vscode.Command[] {
  // One that is not saved yet is unknown to the engine. Run saves it.
  if (!mission) return [{ title: 'Run', command: 'fleet.run' }];
  const offered = LENSES.filter(([action]) => OFFERED[action](mission));
  const commands = offered.map(([action, title]) => ({ title, command: `fleet.${action}` }));
  return mission.state === 'idle' ? commands : [...commands, { title: lookOf(mission).label, command: '' }];
}
