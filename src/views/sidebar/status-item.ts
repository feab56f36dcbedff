import * as vscode from 'vscode';
import type { MissionState, MissionView } from '../../core/engine/snapshot.ts';
import type { FleetMission, Fleets } from '../fleets.ts';
import { isMerging } from '../present/mission-actions.ts';
import { needsUser } from '../present/mission-look.ts';
import { joinFacts } from '../present/mission-look.ts';
import { bestStandingOf, standingOf } from '../present/ship-look.ts';

const SHOW_FLEET = 'workbench.view.extension.fleet';

/** The first of these states that any mission is in takes the item. */
const HEADLINES: { state: MissionState; icon: string; words: string; opens?: true }[] = [
  { state: 'needs-input', icon: 'bell-dot', words: 'waiting for you', opens: true },
  { state: 'failed', icon: 'error', words: 'failed', opens: true },
  { state: 'running', icon: 'loading~spin', words: 'running' },
  { state: 'queued', icon: 'clock', words: 'queued' },
];

export function showStatusItem(fleets: Fleets): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('fleet.status', vscode.StatusBarAlignment.Left);
  item.name = 'Fleet';
  let shown: string | undefined;

  const update = (): void => {
    const { missions } = fleets;
    const inState = (state: MissionState): FleetMission[] =>
      missions.filter((one) => countsAs(one.mission) === state);
    const headlines = HEADLINES.filter(({ state }) => inState(state).length > 0);
    const counts = headlines.map(({ state, words }) => `${inState(state).length} ${words}`);
    const [headline] = headlines;
    const first = headline?.opens && inState(headline.state)[0];
    const ref = first && { folder: first.fleet.folder, id: first.mission.id };

    const ships = fleets.all.flatMap(({ snapshot }) => snapshot.ships);
    const standings = new Set(ships.map((ship) => `${ship.id}: ${standingOf(ship) ?? 'Quota unknown'}`));
    const quota = bestStandingOf(ships);

    const showing = JSON.stringify([fleets.all.length, counts, ref, quota, ...standings]);
    if (showing === shown) return;
    shown = showing;

    const work = headline ? `$(${headline.icon}) Fleet: ${counts.slice(0, 2).join(', ')}` : '$(rocket) Fleet';
    item.text = joinFacts(work, quota);
    item.tooltip = [ref ? `Open ${ref.id}` : 'Show the fleet', '', ...standings].join('\n');
    item.command = ref ? { title: 'Open', command: 'fleet.open', arguments: [ref] } : SHOW_FLEET;
    item.backgroundColor =
      headline?.state === 'needs-input'
        ? new vscode.ThemeColor('statusBarItem.warningBackground')
        : undefined;
    if (fleets.all.length > 0) item.show();
    else item.hide();
  };

  update();
  return vscode.Disposable.from(item, fleets.onDidChange(update));
}

/** A merge counts as work under way, and one that is stuck as waiting for the user. */
function countsAs(mission: MissionView): MissionState {
  if (isMerging(mission)) return mission.landing === 'verifying' ? 'running' : 'queued';
  return needsUser(mission) && mission.state !== 'failed' ? 'needs-input' : mission.state;
}
