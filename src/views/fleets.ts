import { realpath } from 'node:fs/promises';
import * as vscode from 'vscode';
import type { MissionView } from '../core/engine/snapshot.ts';
import { locateFleet } from '../core/location.ts';
import { findFleetFolders, onConfigFilesChanged } from './config/find-fleets.ts';
import { showingErrors } from './messages.ts';
import { pathReadyFor } from './search-path.ts';
import { throttle } from './throttle.ts';
import { WorkspaceFleet } from './workspace-fleet.ts';

export interface FleetMission {
  fleet: WorkspaceFleet;
  mission: MissionView;
}

/** The fleets of the workspace's folders, kept up to date. */
export class Fleets {
  all: WorkspaceFleet[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly announce = throttle(50, () => this.changed.fire());
  private readonly listeners = vscode.Disposable.from(
    onConfigFilesChanged(() => void this.refresh()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.refresh()),
  );
  private refreshed = Promise.resolve();

  constructor(private readonly programs: string) {}

  get missions(): FleetMission[] {
    return this.all.flatMap((fleet) => fleet.snapshot.missions.map((mission) => ({ fleet, mission })));
  }

  at(folder: string): WorkspaceFleet | undefined {
    return this.all.find((fleet) => fleet.folder === folder);
  }

  refresh(): Promise<void> {
    return (this.refreshed = this.refreshed.then(() => showingErrors(() => this.discover())));
  }

  async close(): Promise<void> {
    this.listeners.dispose();
    this.changed.dispose();
    await this.refreshed;
    await Promise.all(this.all.map((fleet) => fleet.close()));
  }

  private async discover(): Promise<void> {
    if (vscode.workspace.isTrusted) await pathReadyFor(['git']);
    const folders = new Set(await Promise.all(findFleetFolders().map(owningFolder)));
    // A config can vanish under running missions, as on `git switch`. They stay within reach.
    const inUse = this.all.filter(
      (fleet) =>
        vscode.workspace.getWorkspaceFolder(vscode.Uri.file(fleet.folder)) &&
        fleet.snapshot.missions.some(({ state }) => state !== 'idle' && state !== 'merged'),
    );
    for (const { folder } of inUse) folders.add(folder);

    const gone = this.all.filter(({ folder }) => !folders.has(folder));
    this.all = [...folders].map(
      (folder) => this.at(folder) ?? new WorkspaceFleet(folder, this.programs, this.announce),
    );
    await Promise.all([...gone.map((fleet) => fleet.close()), ...this.all.map((fleet) => fleet.refresh())]);
    this.announce();
  }
}

/** A window on a mission's worktree shows the fleet that owns the worktree, not the copy of the config in it. */
async function owningFolder(folder: string): Promise<string> {
  // What keeps it from being located is shown when the fleet tries to connect.
  const location = vscode.workspace.isTrusted ? await locateFleet(folder).catch(() => undefined) : undefined;
  return location?.folder ?? realpath(folder);
}
