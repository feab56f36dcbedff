import * as vscode from 'vscode';
import type { FleetSnapshot } from '../../core/engine/snapshot.ts';
import { UsageError } from '../../core/errors.ts';
import { firstLine } from '../../core/format.ts';
import { saveConfig } from '../config/documents.ts';
import type { Fleets } from '../fleets.ts';
import { confirm } from '../messages.ts';
import type { Panels } from '../panels/panels.ts';
import { inert } from '../present/inert.ts';
import type { MissionRef } from '../present/mission-actions.ts';
import { joinFacts } from '../present/mission-look.ts';
import { billingWarning } from '../present/ship-look.ts';
import { accepted } from './quick-pick.ts';
import { chooseMission, type CommandTable } from './targets.ts';

export function raceCommands(fleets: Fleets, races: Panels<MissionRef>): CommandTable {
  return {
    'fleet.race': async (argument, named) => {
      const { fleet, id } = await chooseMission(fleets, argument, 'race');
      await saveConfig(fleet.folder);
      const ships = Array.isArray(named) ? named.map(String) : await pickShips(fleet.snapshot, id);
      await fleet.send('race', { id, ships });
      races.open({ folder: fleet.folder, id });
    },
    'fleet.compare': async (argument) => {
      const { fleet, id } = await chooseMission(fleets, argument, 'compare');
      races.open({ folder: fleet.folder, id: fleet.mission(id)?.raceOf ?? id });
    },
    'fleet.keep': async (argument) => {
      const { fleet, id } = await chooseMission(fleets, argument, 'keep');
      const raceOf = fleet.mission(id)?.raceOf;
      if (!raceOf) throw new UsageError(`${id} is no entry of a race.`);
      const detail = `It becomes ${raceOf}. The other entries are discarded, and their work is kept under git refs.`;
      await confirm(`Keep ${id}?`, detail, 'Keep');
      await fleet.send('keep', { id });
    },
  };
}

/** A ship that may bill by the token races only if the user ticks it. */
function pickShips({ ships, accounts }: FleetSnapshot, mission: string): Promise<string[]> {
  if (ships.length < 2) throw new UsageError('A race needs two ships or more. Add one to the config.');
  const items = ships.map(({ id, adapter, account, model, problem, out }) => {
    const billing = billingWarning(accounts, id);
    const obstacle = problem ?? out?.reason;
    return {
      id,
      label: inert(id),
      description: inert(joinFacts(adapter !== id && adapter, account, model, billing)),
      detail: obstacle && inert(firstLine(obstacle, 120)),
      picked: !obstacle && !billing,
    };
  });
  const pick = vscode.window.createQuickPick<(typeof items)[number]>();
  pick.title = inert(`Race ${mission}`);
  pick.placeholder = 'Select two ships or more';
  pick.canSelectMany = true;
  pick.items = items;
  pick.selectedItems = items.filter(({ picked }) => picked);
  return accepted(pick, () =>
    pick.selectedItems.length < 2 ? undefined : pick.selectedItems.map(({ id }) => id),
  );
}
