import * as vscode from 'vscode';
import type { MissionView, ShipView } from '../../core/engine/snapshot.ts';
import { describeRequest, firstLine } from '../../core/format.ts';
import { isLive, type MissionRef } from '../present/mission-actions.ts';
import {
  clashOf,
  describePullRequest,
  describeUsage,
  elapsedOf,
  ERROR,
  type Icon,
  joinFacts,
  lookOf,
  statusOf,
  tokensOf,
  WARNING,
} from '../present/mission-look.ts';
import { describeCapabilities, iconOfShip, standingOf } from '../present/ship-look.ts';
import { fileRows } from '../review/file-rows.ts';
import type { WorkspaceFleet } from '../workspace-fleet.ts';

/** One row of the tree, as plain data. It is also the argument of the commands on it. */
export interface Row extends Partial<MissionRef>, Partial<Icon> {
  key: string;
  label: string;
  ship?: string;
  description?: string;
  /** Plain text, since agents write some of it. */
  tooltip?: string;
  /** Words that the menus in package.json test for. */
  context?: string[];
  /** What a click runs. */
  command?: { command: string; title: string };
  children?: Row[];
  /** Children that are read when the row is unfolded, and again for each new `version`. */
  lazy?: { version: string; load: () => Promise<Row[]> };
  /** For a changed file: its path from the root, and the URI that gives it an icon and a badge. */
  path?: string;
  resource?: vscode.Uri;
}

export function rowsOf(fleets: WorkspaceFleet[], now: number): Row[] {
  if (fleets.length <= 1) return fleets.flatMap((fleet) => fleetRows(fleet, now));
  return fleets.map((fleet) => ({
    key: fleet.folder,
    folder: fleet.folder,
    label: fleet.name,
    tooltip: fleet.folder,
    icon: 'root-folder',
    context: ['fleet', ...(fleet.snapshot.missions.some(isLive) ? ['stopAll'] : [])],
    children: fleetRows(fleet, now),
  }));
}

function fleetRows(fleet: WorkspaceFleet, now: number): Row[] {
  const { missions, ships } = fleet.snapshot;
  const finished = missions.filter(({ state }) => state === 'done' || state === 'merged');
  // Missions keep their order whatever happens to them: a row that moved could put Approve under the pointer.
  const rows: Row[] = [
    ...noticeRows(fleet),
    {
      key: 'missions',
      label: 'Missions',
      description: missions.length > 0 ? `${finished.length} of ${missions.length} done` : undefined,
      children:
        missions.length > 0 ? missions.map((mission) => missionRow(fleet, mission, now)) : [FIRST_MISSION],
    },
    {
      key: 'ships',
      label: 'Ships',
      context: ['ships'],
      children: ships.map((ship) => shipRow(ship, missions)),
    },
  ];
  const own = (row: Row): Row => ({
    ...row,
    key: `${fleet.folder}\n${row.key}`,
    folder: fleet.folder,
    children: row.children?.map(own),
  });
  return rows.map(own);
}

const FIRST_MISSION: Row = {
  key: 'first',
  label: 'Start a mission…',
  icon: 'add',
  command: { command: 'fleet.newMission', title: 'New Mission' },
};

function noticeRows({ problem, snapshot }: WorkspaceFleet): Row[] {
  const errors = snapshot.problems.filter(({ severity }) => severity === 'error');
  const notices: (Pick<Row, 'label' | 'icon' | 'color' | 'command'> & { lines: string[] })[] = [
    {
      label: 'Cannot run',
      lines: [problem ?? [], snapshot.fault ?? []].flat(),
      icon: 'error',
      color: ERROR,
      command: { command: 'fleet.refresh', title: 'Try Again' },
    },
    {
      label: 'Config error',
      lines: errors.map(({ line, message }) => `Line ${line}: ${message}`),
      icon: 'error',
      color: ERROR,
      command: { command: 'fleet.openConfig', title: 'Open Config' },
    },
    {
      label: 'Review config changes',
      lines: snapshot.unacceptedChanges,
      icon: 'shield',
      color: WARNING,
      command: { command: 'fleet.acceptConfig', title: 'Accept Config' },
    },
  ];
  return notices
    .filter(({ lines }) => lines.length > 0)
    .map(({ lines, ...row }) => ({
      ...row,
      key: row.label,
      description: lines[0],
      tooltip: lines.join('\n'),
    }));
}

function missionRow(fleet: WorkspaceFleet, mission: MissionView, now: number): Row {
  const { id, brief, state, reason, ship, branch, depends, usage, requests = [] } = mission;
  const { warnings = [], refusals = [] } = mission;
  const { label, icon, color } = lookOf(mission);
  const unsent = fleet.unsent(mission);
  const feedback = mission.pullRequest?.feedback;
  const pullRequest = describePullRequest(mission);
  // Redrawing a row closes its hover, so seconds show only in the first minute, and never beside a request.
  const elapsed = requests.length === 0 && elapsedOf(mission, now)?.replace(/ \d+s$/, '');
  return {
    key: `mission ${id}`,
    id,
    requestId: requests[0]?.id,
    label: id,
    description: joinFacts(
      state === 'running' ? firstLine(statusOf(mission), 40) : statusOf(mission),
      pullRequest !== statusOf(mission) && pullRequest,
      feedback && `${feedback} to address`,
      unsent && `${unsent} unsent`,
      state === 'done' && warnings.find((warning) => warning !== clashOf(mission)),
      refusals.length > 0 && `${refusals.length} refused`,
      elapsed,
      tokensOf(usage),
      ship,
    ),
    tooltip: paragraphs(
      firstLine(brief, 300),
      [label, reason, ...requests.map(({ request }) => describeRequest(request))],
      [...warnings, ...refusals.map((refusal) => `Refused: ${refusal}`)],
      [joinFacts(ship, branch), depends.length > 0 && `After ${depends.join(', ')}`, describeUsage(usage)],
    ),
    icon,
    color: warnings.length > 0 && state === 'done' ? WARNING : color,
    context: vscode.workspace.isTrusted
      ? [state, ...fleet.actions(mission), ...(fleet.isLocal(id) ? ['moveToSharedConfig'] : [])]
      : [],
    command: { command: 'fleet.open', title: 'Open' },
    lazy: fileRows({ fleet, mission }),
  };
}

function shipRow(ship: ShipView, missions: MissionView[]): Row {
  const { id, adapter, account, model, slots, permissions, problem, auth, out, notice, capabilities } = ship;
  const aboard = missions
    .filter(
      (mission) => mission.ship === id && (mission.state === 'running' || mission.state === 'needs-input'),
    )
    .map((mission) => mission.id);
  const agent = joinFacts(adapter !== id && adapter, account !== id && account, model);
  return {
    key: `ship ${id}`,
    label: id,
    ship: id,
    description: problem
      ? standingOf(ship)
      : joinFacts(
          aboard.length > 0 && `Running ${aboard.join(', ')}`,
          standingOf(ship) ?? (aboard.length === 0 && 'Idle'),
          notice && `Not held to ${permissions}`,
          agent,
        ),
    tooltip: paragraphs(
      [problem, out?.reason, notice],
      [
        agent,
        `Slots in use: ${aboard.length} of ${slots}`,
        `Permissions: ${permissions}`,
        !problem && `Quota: ${standingOf(ship) ?? 'Unknown'}`,
        auth?.loggedIn && joinFacts('Signed in', auth.mode, auth.plan, auth.detail),
      ],
      capabilities && describeCapabilities(capabilities),
    ),
    ...iconOfShip(ship),
    context: ['ship', ...(ship.signedOut ? ['signIn'] : [])],
  };
}

type Line = string | false | undefined;

function paragraphs(...groups: (Line | Line[])[]): string {
  const texts = groups.map((lines) => [lines].flat().filter(Boolean).join('\n'));
  return texts.filter(Boolean).join('\n\n');
}
