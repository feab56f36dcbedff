import * as vscode from 'vscode';
import { UsageError } from '../../core/errors.ts';
import type { FleetMission, Fleets } from '../fleets.ts';
import { confirm, notify } from '../messages.ts';
import { type MissionAction, OFFERED } from '../present/mission-actions.ts';
import { activeReview, openFileDiff, openReview } from '../review/diffs.ts';
import { missionFileAt, saveWorktree } from '../review/documents.ts';
import { completeMerge, resolveByHand } from '../review/merge-editor.ts';
import type { ShownComment, Threads } from '../review/threads.ts';
import type { WorkspaceFleet } from '../workspace-fleet.ts';
import { chooseFleet, chooseMission, type CommandTable } from './targets.ts';

/** From a finished mission to its target: review, comments, merging and pull requests. */
export function reviewCommands(fleets: Fleets, threads: Threads): CommandTable {
  const choose = async (argument: unknown, action: MissionAction): Promise<FleetMission> => {
    // The buttons above a review pass its URI, and those on a comment pass its thread.
    const { uri } = Object(argument) as { uri?: unknown };
    const shown = uri instanceof vscode.Uri ? missionFileAt(fleets, uri) : undefined;
    const owner = argument instanceof vscode.Uri ? activeReview(fleets) : shown;
    if (owner) return owner;
    const { fleet, id } = await chooseMission(fleets, argument, action);
    const mission = fleet.mission(id);
    if (!mission) throw new UsageError(`There is no mission "${id}".`);
    return { fleet, mission };
  };
  const mergeOne = async (argument: unknown, squash?: true): Promise<void> => {
    const { fleet, mission } = await choose(argument, 'merge');
    await merge(fleet, mission.id, squash);
  };

  return {
    'fleet.review': async (argument) => {
      const owner = await choose(argument, 'review');
      const { path } = Object(argument) as { path?: unknown };
      const isFileRow = typeof path === 'string' && !(argument instanceof vscode.Uri);
      await (isFileRow ? openFileDiff(owner, path) : openReview(owner, false));
    },
    'fleet.reviewNew': async (argument) => openReview(await choose(argument, 'review'), true),
    'fleet.sendComments': async (argument) => threads.send(await choose(argument, 'sendComments')),
    'fleet.addComment': (reply) => threads.add(reply as vscode.CommentReply),
    'fleet.addCommentAndSend': async (reply) => threads.send(await threads.add(reply as vscode.CommentReply)),
    'fleet.editComment': (comment) => threads.setMode(comment as ShownComment, vscode.CommentMode.Editing),
    'fleet.cancelComment': (comment) => threads.setMode(comment as ShownComment, vscode.CommentMode.Preview),
    'fleet.saveComment': (comment) => threads.save(comment as ShownComment),
    'fleet.deleteComment': (comment) => {
      const { owner, key } = comment as ShownComment;
      threads.remove(owner, [key]);
    },

    'fleet.merge': (argument) => mergeOne(argument),
    'fleet.squash': (argument) => mergeOne(argument, true),
    'fleet.mergeAll': async (argument) => merge(await chooseFleet(fleets, argument)),
    'fleet.update': async (argument) => {
      const owner = await choose(argument, 'update');
      await saveWorktree(owner);
      await owner.fleet.send('update', { id: owner.mission.id });
    },
    'fleet.resolve': async (argument) => resolveByHand(fleets, await choose(argument, 'resolve')),
    'fleet.completeMerge': (uri) => completeMerge(fleets, uri),

    'fleet.openPullRequest': async (argument) => {
      const { id, pullRequest } = (await choose(argument, 'openPullRequest')).mission;
      if (!pullRequest) throw new UsageError(`${id} has no pull request.`);
      await vscode.env.openExternal(vscode.Uri.parse(pullRequest.url, true));
    },
    'fleet.refreshPullRequests': async (argument) => {
      const fleet = await chooseFleet(fleets, argument);
      const location = { viewId: 'fleet.tree' };
      await vscode.window.withProgress({ location }, () => fleet.send('refreshPullRequests', {}));
    },
    'fleet.sendFeedback': async (argument) => {
      const { fleet, mission } = await choose(argument, 'sendFeedback');
      const location = { viewId: 'fleet.tree' };
      await vscode.window.withProgress({ location }, () => fleet.send('sendFeedback', { id: mission.id }));
    },
  };
}

/** Merges one mission with its prerequisites or, with no id, all that are done. */
async function merge(fleet: WorkspaceFleet, id?: string, squash?: true): Promise<void> {
  const ready = fleet.snapshot.missions.filter(OFFERED.merge);
  const wanted = new Set(id === undefined ? ready.map((mission) => mission.id) : [id]);
  for (const one of wanted) fleet.mission(one)?.depends.forEach((it) => wanted.add(it));
  const missions = ready.filter((mission) => wanted.has(mission.id));

  const commented = missions.filter((mission) => fleet.unsent(mission) > 0).map((mission) => mission.id);
  if (commented.length > 0) {
    const detail = `Your comments on ${commented.join(', ')} have not been sent to the agent.`;
    await confirm('Merge without sending your comments?', detail, 'Merge');
  }
  for (const mission of missions) await saveWorktree({ fleet, mission });
  const { ids } = await fleet.send('merge', { ids: id === undefined ? undefined : [id], squash });
  if (ids.length === 0) notify('info', 'No mission is ready to merge.');
}
