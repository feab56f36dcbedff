import { posix } from 'node:path';
import * as vscode from 'vscode';
import { UsageError } from '../../core/errors.ts';
import { listSome } from '../../core/format.ts';
import { type ChangedFile, changedFiles, changedSince, currentVersion } from '../../core/review/changes.ts';
import type { FleetMission, Fleets } from '../fleets.ts';
import { notify } from '../messages.ts';
import { closeTabs } from '../plan/close-tabs.ts';
import { saveWorktree, sidesOf, storedUri } from './documents.ts';

/** Opens the mission's own change in the multi-file diff, or only what is new in it. */
export async function openReview(owner: FleetMission, onlyNew: boolean): Promise<void> {
  const { fleet, mission } = owner;
  const book = await fleet.openReviews();
  const { checkout } = book.location;
  await saveWorktree(owner);
  const now = await currentVersion(checkout, mission);
  const earlier = onlyNew ? book.seenBefore(mission, now) : undefined;
  const files = await (earlier ? changedSince(checkout, earlier, now) : changedFiles(checkout, now));
  if (onlyNew && book.hasSeen(mission) && (!earlier || files.length === 0)) {
    return notify('info', `${mission.id} has not changed since your last review.`);
  }
  if (files.length === 0) return notify('info', `${mission.id} has changed no file.`);

  const others = files.filter(({ lines }) => !lines).map(({ path }) => path);
  if (others.length > 0) notify('info', `${mission.id} also changes what is not text: ${listSome(others)}`);
  const resources = files
    .filter(({ lines }) => lines)
    .map((file) => sidesOf(owner, file))
    .map(({ left, right }) => [right ?? left, left, right]);
  if (resources.length > 0) {
    const title = `${titleOf(owner)}${earlier ? ' (since last review)' : ''}`;
    await closeReviews(owner);
    await vscode.commands.executeCommand('vscode.changes', title, resources);
    // As a preview, it would give way to the next file that is opened.
    await vscode.commands.executeCommand('workbench.action.keepEditor');
  }
  book.markSeen(mission, now);
}

export async function filesOf({ fleet, mission }: FleetMission): Promise<ChangedFile[]> {
  const { checkout } = await fleet.locate();
  return changedFiles(checkout, await currentVersion(checkout, mission));
}

export async function openFileDiff(owner: FleetMission, path: string): Promise<void> {
  const { id } = owner.mission;
  const file = (await filesOf(owner)).find((changed) => changed.path === path);
  if (!file) throw new UsageError(`${id} no longer changes ${path}`);
  const empty = storedUri(owner, { path });
  const { left = empty, right = empty } = sidesOf(owner, file);
  if (file.lines) {
    await vscode.commands.executeCommand('vscode.diff', left, right, `${posix.basename(path)} (${id})`);
  } else if (right.scheme === 'file') {
    await vscode.commands.executeCommand('vscode.open', right);
  } else {
    throw new UsageError(`${path} is not text, and no worktree holds it.`);
  }
}

export function closeReviews(owner: FleetMission): Promise<void> {
  return closeTabs((tab) => isReviewOf(owner, tab));
}

/** The mission whose review is the active tab. */
export function activeReview(fleets: Fleets): FleetMission | undefined {
  const { activeTab } = vscode.window.tabGroups.activeTabGroup;
  const [only, namesake] = fleets.missions.filter((owner) => activeTab && isReviewOf(owner, activeTab));
  return namesake ? undefined : only;
}

/** The editor tells no more of such a tab than its label, to which it adds a count once it has loaded. */
function isReviewOf(owner: FleetMission, { label }: vscode.Tab): boolean {
  return `${label} (`.startsWith(`${titleOf(owner)} (`);
}

function titleOf({ mission }: FleetMission): string {
  return `Review: ${mission.id}`;
}
