import { join } from 'node:path';
import * as vscode from 'vscode';
import { type MissionView, isUnderWay } from '../../core/engine/snapshot.ts';
import { UsageError } from '../../core/errors.ts';
import { listSome } from '../../core/format.ts';
import { listConflicts } from '../../core/review/conflicts.ts';
import { stage } from '../../core/worktrees/work.ts';
import type { FleetMission, Fleets } from '../fleets.ts';
import { confirm, notify } from '../messages.ts';
import { missionFileAt, saveWorktree, storedUri } from './documents.ts';

/** Brings the target into the mission's worktree, unless a merge is open there, and opens its first conflict. */
export async function resolveByHand(fleets: Fleets, owner: FleetMission): Promise<void> {
  const { fleet } = owner;
  let { mission } = owner;
  if (!mission.conflicts) {
    await saveWorktree(owner);
    await fleet.send('update', { id: mission.id, byHand: true });
    mission = await untilAtRest(fleets, owner);
    if (!mission.conflicts) return;
  }
  await openNextConflict({ fleet, mission });
}

/** Takes the result in the active merge editor, and goes on to the next conflict. */
export async function completeMerge(fleets: Fleets, uri: unknown): Promise<void> {
  const file = uri instanceof vscode.Uri ? missionFileAt(fleets, uri) : undefined;
  const worktree = file?.mission.conflicts && file.mission.worktree;
  if (!worktree) throw new UsageError('This file is in no conflict of a mission.');
  // The editor asks first if a conflict is still unhandled, and then saves and closes.
  const answer = await vscode.commands.executeCommand<{ successful: boolean }>('mergeEditor.acceptMerge');
  if (!answer.successful) return;
  await stage(worktree, [{ path: file.path, untracked: false, unstaged: true }]);
  await openNextConflict(file);
}

/** Resuming commits the files as they are saved, and the merge editor saves an unhandled conflict as neither side. */
export async function confirmResolved(mission: MissionView | undefined): Promise<void> {
  if (!mission?.conflicts || !mission.worktree || isUnderWay(mission)) return;
  const paths = (await listConflicts(mission.worktree)).map(({ path }) => path);
  if (paths.length === 0) return;
  const detail = `The merge of ${listSome(paths)} was not completed. What is saved there will be taken as the result.`;
  await confirm(`Resume ${mission.id}?`, detail, 'Resume');
}

/** With none left, the mission resumes, which commits the merge and verifies it. */
async function openNextConflict(owner: FleetMission): Promise<void> {
  const { id, worktree, target = 'Incoming' } = owner.mission;
  if (!worktree) throw new UsageError(`${id} has no worktree any more.`);
  const resume = (): Promise<unknown> => owner.fleet.send('resume', { id });
  const conflicts = await listConflicts(worktree);
  if (conflicts.length === 0) return void (await resume());

  const next = conflicts.find(({ mission, incoming }) => mission && incoming);
  if (!next) {
    const paths = listSome(conflicts.map(({ path }) => path));
    return notify('warning', `One side deleted ${paths}. Keep or delete that in the worktree, then resume.`, {
      'Open Terminal': () =>
        vscode.commands.executeCommand('fleet.openTerminal', { folder: owner.fleet.folder, id }),
      Resume: resume,
    });
  }
  const side = (blob?: string): vscode.Uri => storedUri(owner, { path: next.path, blob, isOld: true });
  // The command that the editor's own git extension uses. No other opens the merge editor.
  await vscode.commands.executeCommand('_open.mergeEditor', {
    base: side(next.base),
    input1: { uri: side(next.incoming), title: target },
    input2: { uri: side(next.mission), title: id },
    output: vscode.Uri.file(join(worktree, next.path)),
  });
}

/** The mission once the run that was just asked for has ended. */
function untilAtRest(fleets: Fleets, { fleet, mission: before }: FleetMission): Promise<MissionView> {
  return new Promise((resolve) => {
    const look = (): void => {
      const mission = fleet.mission(before.id) ?? before;
      if (isUnderWay(mission)) return;
      listener.dispose();
      resolve(mission);
    };
    const listener = fleets.onDidChange(look);
    look();
  });
}
