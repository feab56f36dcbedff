import * as vscode from 'vscode';
import type { MissionView } from '../../core/engine/snapshot.ts';
import { messageOf } from '../../core/errors.ts';
import { compareRace, type RaceResult } from '../../core/race/compare.ts';
import { oneAtATime } from '../../core/waiting.ts';
import type { Fleets } from '../fleets.ts';
import type { MissionRef } from '../present/mission-actions.ts';
import { throttle } from '../throttle.ts';
import { servePage } from './page.ts';
import { Panels } from './panels.ts';
import type { RaceCalls, RaceModel } from './race-protocol.ts';
import { RACE_PANEL } from './view-types.ts';

const COMPARE_EVERY_MS = 2000;

/** A comparison of the entries for each mission that is raced. */
export function racePanels(extension: vscode.Uri, fleets: Fleets): Panels<MissionRef> {
  return new Panels({
    viewType: RACE_PANEL,
    title: ({ id }) => `Race: ${id}`,
    serve: (panel, ref) => serveRace(panel, extension, fleets, ref),
  });
}

function serveRace(
  panel: vscode.WebviewPanel,
  extension: vscode.Uri,
  fleets: Fleets,
  ref: MissionRef,
): vscode.Disposable {
  const { folder } = ref;
  const entries = (): MissionView[] =>
    fleets.at(folder)?.snapshot.missions.filter(({ raceOf }) => raceOf === ref.id) ?? [];
  let results: RaceResult[] = [];
  let problem: string | undefined;
  let compared: string | undefined;

  const update = servePage<RaceCalls>(panel, extension, {
    script: 'race',
    model: (): RaceModel => ({
      ref,
      mission: fleets.at(folder)?.mission(ref.id),
      entries: entries().map((mission) => ({
        mission,
        changes: results.find(({ id }) => id === mission.id),
      })),
      problem,
    }),
    handlers: {
      act: ({ action, id }) => void vscode.commands.executeCommand(`fleet.${action}`, { folder, id }),
    },
  });

  // Comparing reads every worktree, so it waits until an entry has done something.
  const compare = async (): Promise<void> => {
    const fleet = fleets.at(folder);
    const now = JSON.stringify(entries());
    if (!fleet || now === compared) return;
    compared = now;
    try {
      results = await compareRace(await fleet.locate(), fleet.snapshot, ref.id);
      problem = undefined;
    } catch (error) {
      problem = messageOf(error);
    }
    update();
  };
  const inTurn = oneAtATime();
  const compareSoon = throttle(COMPARE_EVERY_MS, () => void inTurn(compare));

  compareSoon();
  return vscode.Disposable.from(
    fleets.onDidChange(() => {
      update();
      if (panel.visible) compareSoon();
    }),
    panel.onDidChangeViewState(() => {
      // The user may have edited a worktree meanwhile.
      compared = undefined;
      if (panel.visible) compareSoon();
    }),
  );
}
