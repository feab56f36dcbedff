import * as vscode from 'vscode';
import { UsageError } from '../../core/errors.ts';
import type { FleetMission, Fleets } from '../fleets.ts';
import { answered } from '../messages.ts';
import { inert } from '../present/inert.ts';
import { type MissionAction, type MissionRef } from '../present/mission-actions.ts';
import { joinFacts, lookOf, statusOf } from '../present/mission-look.ts';
import type { WorkspaceFleet } from '../workspace-fleet.ts';

/** Handlers by command id. Anyone may run a command, so its arguments can be anything. */
export type CommandTable = Record<string, (...args: unknown[]) => unknown>;

export interface Target {
  fleet: WorkspaceFleet;
  id: string;
  requestId?: string;
}

const NO_FLEET = 'This workspace has no .fleet/config.yml. Run "Fleet: Initialize" to write one.';

/** The fleet that a tree row belongs to, if the command came from one. */
export function namedFleet(fleets: Fleets, argument: unknown): WorkspaceFleet | undefined {
  const { folder } = asRef(argument);
  return folder === undefined ? undefined : fleets.at(folder);
}

export async function chooseFleet(fleets: Fleets, argument: unknown): Promise<WorkspaceFleet> {
  const named = namedFleet(fleets, argument);
  if (named) return named;
  const items = fleets.all.map((fleet) => ({ label: inert(fleet.name), description: fleet.folder, fleet }));
  return (await chooseOne(items, 'Select a fleet', NO_FLEET)).fleet;
}

/** The mission that an id, a tree row or a `MissionRef` names. Without one, the user picks. */
export async function chooseMission(
  fleets: Fleets,
  argument: unknown,
  offered: MissionAction | ((candidate: FleetMission) => boolean),
): Promise<Target> {
  if (fleets.all.length === 0) throw new UsageError(NO_FLEET);
  const { id, requestId } = asRef(argument);
  const fleet = namedFleet(fleets, argument);
  if (fleet && id !== undefined) return { fleet, id, requestId };

  if (id !== undefined) {
    const namesakes = fleets.missions.filter(({ mission }) => mission.id === id);
    return chooseOne(itemsFor(fleets, namesakes), `Select which ${id}`, `There is no mission "${id}".`);
  }

  const candidates = fleets.missions.filter((candidate) =>
    typeof offered === 'string'
      ? candidate.fleet.actions(candidate.mission).includes(offered)
      : offered(candidate),
  );
  if (candidates.length === 0) throw new UsageError('That command applies to no mission right now.');
  const options = { placeHolder: 'Select a mission', matchOnDescription: true };
  return answered(vscode.window.showQuickPick(itemsFor(fleets, candidates), options));
}

/** Asks only when there is a choice. */
export async function chooseOne<Item extends vscode.QuickPickItem>(
  items: Item[],
  placeHolder: string,
  whenNone: string,
): Promise<Item> {
  const [first, second] = items;
  if (!first) throw new UsageError(whenNone);
  return second ? answered(vscode.window.showQuickPick(items, { placeHolder })) : first;
}

/** A command's second argument, or else what the user types. */
export async function chooseText(argument: unknown, title: string, prompt: string): Promise<string> {
  if (typeof argument === 'string') return argument;
  return answered(vscode.window.showInputBox({ title, prompt: inert(prompt), ignoreFocusOut: true }));
}

export function asRef(argument: unknown): Partial<MissionRef> {
  if (typeof argument === 'string') return { id: argument };
  return typeof argument === 'object' && argument !== null ? argument : {};
}

function itemsFor(fleets: Fleets, missions: FleetMission[]): (vscode.QuickPickItem & Target)[] {
  return missions.map(({ fleet, mission }) => ({
    label: inert(mission.id),
    description: inert(joinFacts(fleets.all.length > 1 && fleet.name, statusOf(mission))),
    iconPath: new vscode.ThemeIcon(lookOf(mission).icon),
    fleet,
    id: mission.id,
    requestId: mission.requests?.[0]?.id,
  }));
}
