import * as vscode from 'vscode';
import { describeDiscard, previewDiscard } from '../../core/clean/discard.ts';
import { moveMissionToShared } from '../../core/config/edit.ts';
import type { Delivery } from '../../core/engine/commands.ts';
import { saveConfig } from '../config/documents.ts';
import type { Fleets } from '../fleets.ts';
import { confirm, notify } from '../messages.ts';
import type { MissionPanels } from '../panels/mission-panels.ts';
import { inert } from '../present/inert.ts';
import { confirmResolved } from '../review/merge-editor.ts';
import { chooseMission, chooseText, type CommandTable, type Target } from './targets.ts';

const DELIVERIES: Record<Delivery, string> = {
  'mid-run': 'in its current turn',
  'after-turn': 'when its turn ends',
  'next-run': 'when it starts',
};

export function missionCommands(fleets: Fleets, panels: MissionPanels): CommandTable {
  return {
    'fleet.open': async (argument) => {
      const { fleet, id } = await chooseMission(fleets, argument, 'open');
      panels.open({ folder: fleet.folder, id });
    },
    'fleet.run': async (argument) => run(await chooseMission(fleets, argument, 'run'), false),
    'fleet.runUnattended': async (argument) =>
      run(await chooseMission(fleets, argument, 'runUnattended'), true),
    'fleet.steer': async (argument, text) => {
      const { fleet, id } = await chooseMission(fleets, argument, 'steer');
      const message = await chooseText(text, `Steer ${id}`, 'What should the agent know?');
      const { delivery } = await fleet.send('steer', { id, message });
      vscode.window.setStatusBarMessage(inert(`${id} gets your message ${DELIVERIES[delivery]}`), 5000);
    },
    'fleet.resume': async (argument, text) => {
      const { fleet, id } = await chooseMission(fleets, argument, 'resume');
      await confirmResolved(fleet.mission(id));
      const message = await chooseText(text, `Resume ${id}`, 'Add a message, or leave it empty to carry on.');
      await fleet.send('resume', { id, message: message.trim() || undefined });
    },
    'fleet.stop': async (argument) => {
      const { fleet, id } = await chooseMission(fleets, argument, 'stop');
      await fleet.send('stop', { ids: [id] });
    },
    'fleet.discard': async (argument) => {
      const { fleet, id } = await chooseMission(fleets, argument, 'discard');
      const listing = describeDiscard(await previewDiscard(await fleet.locate(), fleet.mission(id) ?? {}));
      const detail = `Its worktree is freed and it will start afresh.\n\n${listing}`;
      await confirm(`Discard the result of ${id}?`, detail, 'Discard');
      const { ref } = await fleet.send('discard', { id });
      if (!ref) return;
      notify('info', `Discarded ${id}. Its work is kept at ${ref}`, {
        Undo: () => fleet.send('undoDiscard', { id }),
        'Copy Ref': () => vscode.env.clipboard.writeText(ref),
      });
    },
    'fleet.undoDiscard': async (argument) => {
      const { fleet, id } = await chooseMission(fleets, argument, ({ mission }) =>
        Boolean(mission.discarded),
      );
      await fleet.send('undoDiscard', { id });
    },
    'fleet.moveToSharedConfig': async (argument) => {
      const { fleet, id } = await chooseMission(fleets, argument, (one) => one.fleet.isLocal(one.mission.id));
      const { folder } = await fleet.locate();
      await saveConfig(folder);
      await moveMissionToShared(folder, id);
      await fleet.refresh();
    },
  };
}

async function run({ fleet, id }: Target, unattended: boolean): Promise<void> {
  await saveConfig(fleet.folder);
  await fleet.send('run', { ids: [id], unattended });
}
