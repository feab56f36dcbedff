import * as vscode from 'vscode';
import type { ShipView } from '../../core/engine/snapshot.ts';
import { UsageError } from '../../core/errors.ts';
import type { Explanation } from '../../core/routing/explain.ts';
import { saveConfig } from '../config/documents.ts';
import type { Fleets } from '../fleets.ts';
import { answered, confirm } from '../messages.ts';
import { inert } from '../present/inert.ts';
import { joinFacts } from '../present/mission-look.ts';
import { billingWarning, iconOfShip, standingOf } from '../present/ship-look.ts';
import type { WorkspaceFleet } from '../workspace-fleet.ts';
import { asRef, chooseFleet, chooseMission, chooseOne, type CommandTable, type Target } from './targets.ts';

export function routingCommands(fleets: Fleets): CommandTable {
  return {
    'fleet.explainRouting': async (argument) => {
      const { fleet, id } = asRef(argument).id
        ? await chooseMission(fleets, argument, 'explainRouting')
        : { fleet: await chooseFleet(fleets, argument), id: undefined };
      await showVerdicts(fleet, await chooseRoute(fleet, id));
    },
    'fleet.moveToShip': async (argument, named) => {
      const target = await chooseMission(fleets, argument, 'moveToShip');
      await move(target, typeof named === 'string' ? named : await chooseDestination(target));
    },
    'fleet.runAnyway': async (argument) => {
      const { fleet, id } = await chooseMission(fleets, argument, 'runAnyway');
      const detail = 'The vendor may refuse it, or bill it as overage or credits.';
      await confirm(`Run ${id} without waiting for quota?`, detail, 'Run Anyway');
      await fleet.send('run', { ids: [id], anyway: true });
    },
  };
}

async function chooseRoute(fleet: WorkspaceFleet, id?: string): Promise<Explanation> {
  await saveConfig(fleet.folder);
  const routes = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Asking the ships' },
    () => fleet.send('explain', { ids: id === undefined ? undefined : [id] }),
  );
  const items = routes.filter((route) => id === undefined || route.id === id).map(routeItem);
  const whenNone = id === undefined ? 'No mission is left to run.' : `${id} is running or finished.`;
  return (await chooseOne(items, 'Select a mission to see how each ship stands', whenNone)).route;
}

/** The mission comes first, so that Enter alone starts nothing. */
async function showVerdicts(fleet: WorkspaceFleet, route: Explanation): Promise<void> {
  const { id } = route;
  const items: (vscode.QuickPickItem & { ship?: string })[] = [
    routeItem(route),
    { label: 'ships', kind: vscode.QuickPickItemKind.Separator },
    ...fleet.snapshot.ships.flatMap((ship) => {
      const verdict = route.ships.find((each) => each.id === ship.id)?.verdict;
      return verdict ? { ...shipItem(ship), description: inert(verdict) } : [];
    }),
  ];
  const options = { title: `Routing of ${id}`, placeHolder: 'Select a ship to run the mission there' };
  const { ship } = await answered(vscode.window.showQuickPick(items, options));
  if (ship) await move({ fleet, id }, ship);
  else await vscode.commands.executeCommand('fleet.open', { folder: fleet.folder, id });
}

async function chooseDestination({ fleet, id }: Target): Promise<string> {
  const current = fleet.mission(id)?.ship;
  const items = fleet.snapshot.ships.map((ship) => ({
    ...shipItem(ship),
    description: inert(
      joinFacts(
        ship.id === current && 'Current',
        standingOf(ship) ?? 'Quota unknown',
        !ship.problem && billingWarning(fleet.snapshot.accounts, ship.id),
      ),
    ),
  }));
  const options = { title: `Move ${id}`, placeHolder: 'Select a ship to carry on in the same worktree' };
  return (await answered(vscode.window.showQuickPick(items, options))).ship;
}

async function move({ fleet, id }: Target, ship: string): Promise<void> {
  // Moving stops a live run, so it is not tried on a ship that could not carry on.
  const problem = fleet.snapshot.ships.find((each) => each.id === ship)?.problem;
  if (problem) throw new UsageError(`${ship} cannot take ${id}. ${problem}`);
  if (billingWarning(fleet.snapshot.accounts, ship))
    await confirm(
      `Move ${id} to ${ship}?`,
      'It has no known subscription, so it may bill by the token.',
      'Move',
    );
  await saveConfig(fleet.folder);
  await fleet.send('move', { id, ship });
}

function routeItem(route: Explanation): vscode.QuickPickItem & { route: Explanation } {
  return {
    label: inert(route.id),
    description: inert(joinFacts(route.ship ?? 'No ship now', route.model)),
    detail: inert(route.reason),
    iconPath: new vscode.ThemeIcon(route.ship ? 'arrow-right' : 'clock'),
    route,
  };
}

function shipItem(ship: ShipView): vscode.QuickPickItem & { ship: string } {
  return { label: inert(ship.id), iconPath: new vscode.ThemeIcon(iconOfShip(ship).icon), ship: ship.id };
}
