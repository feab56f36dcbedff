import * as vscode from 'vscode';
import { UsageError } from '../../core/errors.ts';
import type { Fleets } from '../fleets.ts';
import { OFFERED } from '../present/mission-actions.ts';
import { chooseMission, type CommandTable, type Target } from './targets.ts';

/** `cli` is the path of the `fleet` command's script. */
export function worktreeCommands(fleets: Fleets, cli: string): CommandTable {
  return {
    'fleet.openTerminal': async (argument) => {
      const target = await chooseMission(fleets, argument, 'openTerminal');
      const iconPath = new vscode.ThemeIcon('git-branch');
      vscode.window.createTerminal({ name: target.id, cwd: workingFolder(target), iconPath }).show();
    },
    'fleet.openWindow': async (argument) => {
      const folder = workingFolder(await chooseMission(fleets, argument, 'openWindow'));
      await vscode.commands.executeCommand('vscode.openFolder', folder, { forceNewWindow: true });
    },
    'fleet.takeOver': async (argument) => {
      const { fleet, id } = await chooseMission(fleets, argument, 'takeOver');
      const mission = fleet.mission(id);
      if (!mission || !OFFERED.takeOver(mission))
        throw new UsageError(`${id} has no conversation to take over.`);
      const terminal = vscode.window.createTerminal({
        name: `${id} (taken over)`,
        cwd: fleet.folder,
        shellPath: process.execPath,
        shellArgs: [cli, 'takeover', '--', id],
        env: { ELECTRON_RUN_AS_NODE: '1' },
        iconPath: new vscode.ThemeIcon('hubot'),
        // Restored after a restart, it would take the mission over again unasked.
        isTransient: true,
      });
      terminal.show();
    },
    'fleet.handBack': async (argument) => {
      const { fleet, id } = await chooseMission(fleets, argument, 'handBack');
      await fleet.send('handBack', { id });
    },
  };
}

function workingFolder({ fleet, id }: Target): vscode.Uri {
  const { worktree, cwd = worktree } = fleet.mission(id) ?? {};
  if (!cwd) throw new UsageError(`${id} has no worktree. It gets one when it runs.`);
  return vscode.Uri.file(cwd);
}
