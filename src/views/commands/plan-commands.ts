import * as vscode from 'vscode';
import { UsageError } from '../../core/errors.ts';
import { listSome } from '../../core/format.ts';
import { saveConfig } from '../config/documents.ts';
import type { Fleets } from '../fleets.ts';
import { notify } from '../messages.ts';
import type { Panels } from '../panels/panels.ts';
import { askGoal } from '../plan/ask-goal.ts';
import { Draft } from '../plan/draft.ts';
import { runPlanner } from '../plan/run-planner.ts';
import { chooseFleet, type CommandTable } from './targets.ts';

export function planCommands(fleets: Fleets, graphs: Panels<{ folder: string }>): CommandTable {
  const chooseDraft = async (argument: unknown): Promise<Draft> =>
    argument instanceof vscode.Uri
      ? Draft.at(argument, fleets.all)
      : Draft.of(await chooseFleet(fleets, argument));

  return {
    'fleet.plan': async (argument) => {
      const fleet = await chooseFleet(fleets, argument);
      const draft = await Draft.of(fleet);
      if (draft.exists) return offer(draft, 'This plan is still waiting. Accept or reject it first.');
      if (fleet.planner) throw new UsageError('A plan is being made already. Wait for it, or cancel it.');

      const goal = typeof argument === 'string' ? argument : await askGoal();
      await saveConfig(fleet.folder);
      draft.write(await runPlanner(fleet, goal));
      await offer(draft, 'The plan is ready. You can edit it before you accept it.');
    },
    'fleet.acceptPlan': async (argument) => {
      const draft = await chooseDraft(argument);
      const { fleet } = draft;
      const ids = await draft.accept();
      await fleet.send('reloadConfig', {});
      if (ids.length === 0) return;
      notify('info', `Added ${listSome(ids)}.`, {
        Run: () => fleet.send('run', { ids }),
        'Show Graph': () => graphs.open({ folder: fleet.folder }),
      });
    },
    'fleet.rejectPlan': async (argument) => (await chooseDraft(argument)).reject(),
    'fleet.graph': async (argument) => graphs.open({ folder: (await chooseFleet(fleets, argument)).folder }),
  };
}

async function offer(draft: Draft, text: string): Promise<void> {
  const { folder } = draft.fleet;
  await draft.show();
  notify('info', text, {
    Accept: () => vscode.commands.executeCommand('fleet.acceptPlan', { folder }),
    Reject: () => vscode.commands.executeCommand('fleet.rejectPlan', { folder }),
  });
}
