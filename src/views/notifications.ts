import * as vscode from 'vscode';
import { type FleetSnapshot, hasSucceeded, isUnderWay, type MissionView } from '../core/engine/snapshot.ts';
import type { Fleets } from './fleets.ts';
import { notify, type Severity } from './messages.ts';
import type { MissionPanels } from './panels/mission-panels.ts';
import type { Panels } from './panels/panels.ts';
import type { MissionRef } from './present/mission-actions.ts';
import { needsUser, statusOf } from './present/mission-look.ts';
import { nextSteps } from './present/next-steps.ts';
import type { WorkspaceFleet } from './workspace-fleet.ts';

interface Seen {
  snapshot: FleetSnapshot;
  /** The missions that have been under way since the fleet was last at rest. */
  batch: Set<string>;
}

/** Tells the user what needs them, and how things ended, unless they are looking at it already. */
export function sendNotifications(
  fleets: Fleets,
  panels: MissionPanels,
  races: Panels<MissionRef>,
): vscode.Disposable {
  const seen = new WeakMap<WorkspaceFleet, Seen>();

  const update = (): void => {
    for (const fleet of fleets.all) {
      const { snapshot, folder } = fleet;
      const { snapshot: before, batch = new Set<string>() } = seen.get(fleet) ?? {};
      seen.set(fleet, { snapshot, batch });
      askAboutChanges(fleet, before);

      const tell = (severity: Severity, text: string, mission: MissionView): void => {
        const { id } = mission;
        const wanted = vscode.workspace.getConfiguration('fleet').get<boolean>('notifications');
        if (!wanted || id === fleet.planner || panels.isVisible({ folder, id })) return;
        if (mission.raceOf && races.isVisible({ folder, id: mission.raceOf })) return;
        const steps = nextSteps(mission, fleet.actions(mission), fleet.unsent(mission))
          .slice(0, 1)
          .map(
            ([action, title]) =>
              [title, () => vscode.commands.executeCommand(`fleet.${action}`, { folder, id })] as const,
          );
        notify(severity, text, {
          [`Open ${id}`]: () => panels.open({ folder, id }),
          ...Object.fromEntries(steps),
        });
      };

      const earlier = new Map(before?.missions.map((mission) => [mission.id, mission]));
      const [asking, ...others] = snapshot.missions.filter((mission) => {
        const was = earlier.get(mission.id);
        // A merge can be blocked without ever having been seen under way.
        if (mission.state === 'done') return needsUser(mission) && was && was.landing !== 'blocked';
        return needsUser(mission) && batch.has(mission.id) && was?.state !== mission.state;
      });
      if (asking) {
        const verb = asking.state === 'failed' ? 'failed' : 'needs you';
        const more = others.length > 0 ? ` (and ${others.length} more)` : '';
        tell('warning', `${asking.id} ${verb}${more}: ${statusOf(asking)}`, asking);
      }

      const underWay = snapshot.missions.filter(isUnderWay);
      for (const { id } of underWay) batch.add(id);
      if (underWay.length > 0) continue;
      const ended = snapshot.missions.filter(({ id }) => batch.has(id));
      batch.clear();
      const notable = ended.find(({ refusals }) => refusals?.length) ?? ended.findLast(hasSucceeded);
      if (notable) tell('info', summarize(ended), notable);
    }
  };

  update();
  return fleets.onDidChange(update);
}

function askAboutChanges({ folder, name, snapshot }: WorkspaceFleet, before?: FleetSnapshot): void {
  const isNew = (change: string): boolean => !before?.unacceptedChanges.includes(change);
  if (!snapshot.unacceptedChanges.some(isNew)) return;
  notify('warning', `The config of ${name} now lets agents do more. That takes effect once you accept it.`, {
    'Review Changes': () => vscode.commands.executeCommand('fleet.acceptConfig', { folder }),
  });
}

function summarize(ended: MissionView[]): string {
  const [only, second] = ended;
  const done = ended.filter(hasSucceeded);
  const word = done.every(({ state }) => state === 'merged') && done.length > 0 ? 'merged' : 'done';
  const outcome =
    only && !second
      ? `${only.id} ${hasSucceeded(only) ? `is ${word}` : 'has ended'}.`
      : `${done.length} of ${ended.length} missions are ${word}.`;
  const refusals = ended.flatMap(({ id, refusals = [] }) => refusals.map((refusal) => `${refusal} (${id})`));
  return refusals.length > 0 ? `${outcome} Refused while unattended: ${refusals.join('; ')}` : outcome;
}
