import { isAbsolute, join, relative, sep } from 'node:path';
import * as vscode from 'vscode';
import { type ChangedFile, readBlob, worktreeOf } from '../../core/review/changes.ts';
import type { FleetMission, Fleets } from '../fleets.ts';
import { requireTrust } from '../workspace-fleet.ts';

/** Of the read-only documents that show a file as git has it. */
export const SCHEME = 'fleet-review';

/** All that such a document's URI says, so that an editor can be restored from it alone. */
interface Stored {
  folder: string;
  id: string;
  path: string;
  /** Without one, the document is empty. */
  blob?: string;
  isOld?: boolean;
  /** Decorates a row of the tree. */
  status?: ChangedFile['status'];
}

/** A file of a mission's, in its worktree or in git. */
export interface MissionFile extends FleetMission {
  path: string;
  isOld: boolean;
}

const DECORATIONS: Record<ChangedFile['status'], [badge: string, tooltip: string]> = {
  added: ['A', 'Added'],
  deleted: ['D', 'Deleted'],
  modified: ['M', 'Modified'],
  renamed: ['R', 'Renamed'],
};

export function provideDocuments(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => {
        requireTrust();
        const { folder, blob } = storedIn(uri);
        return blob ? readBlob(folder, blob) : '';
      },
    }),
    vscode.window.registerFileDecorationProvider({
      provideFileDecoration: (uri) => {
        const status = uri.scheme === SCHEME && storedIn(uri).status;
        if (!status) return undefined;
        const color = new vscode.ThemeColor(`gitDecoration.${status}ResourceForeground`);
        return new vscode.FileDecoration(...DECORATIONS[status], color);
      },
    }),
  );
}

export function storedUri({ fleet, mission }: FleetMission, file: Omit<Stored, 'folder' | 'id'>): vscode.Uri {
  // The editor takes two sides with different paths for a rename.
  const root = worktreeOf(mission) ?? fleet.reviews?.location.checkout ?? fleet.folder;
  const stored: Stored = { folder: fleet.folder, id: mission.id, ...file };
  return vscode.Uri.file(join(root, file.path)).with({ scheme: SCHEME, query: JSON.stringify(stored) });
}

/** The right side is the worktree's own file where there is one, so that it can be edited. */
export function sidesOf(owner: FleetMission, file: ChangedFile): { left?: vscode.Uri; right?: vscode.Uri } {
  const { path, oldPath, before, after } = file;
  const worktree = worktreeOf(owner.mission);
  const right = worktree ? vscode.Uri.file(join(worktree, path)) : storedUri(owner, { path, blob: after });
  return {
    left: before ? storedUri(owner, { path: oldPath, blob: before, isOld: true }) : undefined,
    right: after ? right : undefined,
  };
}

export function missionFileAt(fleets: Fleets, uri: vscode.Uri): MissionFile | undefined {
  if (uri.scheme === SCHEME) {
    const { folder, id, path, isOld = false } = storedIn(uri);
    const fleet = fleets.at(folder);
    const mission = fleet?.mission(id);
    return fleet && mission && { fleet, mission, path, isOld };
  }
  for (const owner of fleets.missions) {
    const path = pathIn(owner, uri);
    if (path) return { ...owner, path, isOld: false };
  }
  return undefined;
}

/** What is on the screen is what gets reviewed, sent or merged. */
export async function saveWorktree(owner: FleetMission): Promise<void> {
  for (const document of vscode.workspace.textDocuments) {
    const path = document.isDirty && pathIn(owner, document.uri);
    // An unfinished result in the merge editor has no markers, and would pass for resolved.
    if (path && !owner.mission.conflicts?.includes(path)) await document.save();
  }
}

function pathIn({ mission: { worktree } }: FleetMission, uri: vscode.Uri): string | undefined {
  if (!worktree || uri.scheme !== 'file') return undefined;
  const path = relative(worktree, uri.fsPath);
  const parts = path.split(sep);
  return isAbsolute(path) || parts[0] === '..' ? undefined : parts.join('/');
}

function storedIn(uri: vscode.Uri): Stored {
  return JSON.parse(uri.query) as Stored;
}
