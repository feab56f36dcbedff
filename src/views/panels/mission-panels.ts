import { existsSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import * as vscode from 'vscode';
import type { MissionView } from '../../core/engine/snapshot.ts';
import { UsageError } from '../../core/errors.ts';
import type { TranscriptPage } from '../../core/state/transcript-event.ts';
import { followTranscript, readTranscript } from '../../core/state/transcript.ts';
import { saveConfig } from '../config/documents.ts';
import type { FleetMission, Fleets } from '../fleets.ts';
import { showingErrors } from '../messages.ts';
import { isLive, type MissionRef } from '../present/mission-actions.ts';
import { confirmResolved } from '../review/merge-editor.ts';
import { servePage } from './page.ts';
import { Panels } from './panels.ts';
import type { MissionCalls, MissionModel } from './protocol.ts';
import { MISSION_PANEL } from './view-types.ts';

export type MissionPanels = Panels<MissionRef>;

/** A panel for each mission that the user opens. The pages pull their transcripts; none is kept here. */
export function missionPanels(extension: vscode.Uri, fleets: Fleets): MissionPanels {
  return new Panels({
    viewType: MISSION_PANEL,
    title: ({ id }) => id,
    serve: (panel, ref) => serveMission(panel, extension, fleets, ref),
  });
}

function serveMission(
  panel: vscode.WebviewPanel,
  extension: vscode.Uri,
  fleets: Fleets,
  ref: MissionRef,
): vscode.Disposable {
  const { folder, id } = ref;
  const current = (): FleetMission => {
    const fleet = fleets.at(folder);
    const mission = fleet?.mission(id);
    if (!fleet || !mission) throw new UsageError(`${id} is no longer in the fleet.`);
    return { fleet, mission };
  };
  const transcript = (): string => {
    const path = current().mission.transcript;
    if (!path) throw new UsageError(`${id} has no transcript.`);
    return path;
  };
  let stopFollowing: (() => void) | undefined;

  const update = servePage<MissionCalls>(panel, extension, {
    script: 'mission',
    model: (): MissionModel => {
      const fleet = fleets.at(folder);
      const mission = fleet?.mission(id);
      const unsent = fleet && mission ? fleet.unsent(mission) : 0;
      const actions = fleet && mission ? fleet.actions(mission) : [];
      const shipIsOut = fleet?.snapshot.ships.find((ship) => ship.id === mission?.ship)?.out !== undefined;
      return { ref, mission, actions, shipIsOut, unsent, trusted: vscode.workspace.isTrusted };
    },
    handlers: {
      read: ({ before }) => readTranscript(transcript(), before),
      next: ({ from }) =>
        new Promise<TranscriptPage>((deliver) => {
          stopFollowing?.();
          const stop = followTranscript(transcript(), from, (page) => {
            stop();
            deliver(page);
          });
          stopFollowing = stop;
        }),
      send: async ({ message }) => {
        const { fleet, mission } = current();
        await confirmResolved(mission);
        if (mission.state === 'idle') await saveConfig(folder);
        if (mission.phase === 'manual') await fleet.send('handBack', { id, message: message || undefined });
        else if (isLive(mission)) await fleet.send('steer', { id, message });
        else await fleet.send('resume', { id, message: message || undefined });
      },
      answer: (answer) => current().fleet.send('answer', { ...answer, id }),
      act: async ({ action }) => void (await vscode.commands.executeCommand(`fleet.${action}`, ref)),
      openFile: ({ path, line }) => showingErrors(() => openInWorktree(current().mission, path, line)),
    },
  });

  return vscode.Disposable.from(fleets.onDidChange(update), { dispose: () => stopFollowing?.() });
}

/** The path is an agent's word, so it opens nothing outside the worktree. */
async function openInWorktree({ id, worktree, cwd }: MissionView, path: string, line = 1): Promise<void> {
  if (!worktree) throw new UsageError(`${id} has no worktree any more.`);
  const file = resolve(cwd ?? worktree, path);
  const inside = relative(worktree, file);
  if (isAbsolute(inside) || inside.split(sep)[0] === '..' || !existsSync(file)) {
    throw new UsageError(`The worktree of ${id} has no file ${path}`);
  }
  const top = new vscode.Position(Math.max(0, line - 1), 0);
  await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file), {
    viewColumn: vscode.ViewColumn.Beside,
    selection: new vscode.Range(top, top),
  });
}
