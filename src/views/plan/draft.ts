import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { CONFIG_NAMES } from '../../core/config/files.ts';
import { UsageError } from '../../core/errors.ts';
import { acceptPlan, type Plan } from '../../core/plan/plan.ts';
import { configUri, saveConfig } from '../config/documents.ts';
import { requireTrust, type WorkspaceFleet } from '../workspace-fleet.ts';
import { closeTabs } from './close-tabs.ts';

/** A plan that waits for the user, as the config would be with it. It is a file, so it outlives the window. */
export class Draft {
  static async of(fleet: WorkspaceFleet): Promise<Draft> {
    const { stateDir } = await fleet.locate();
    // The menus in package.json know a draft by this name.
    return new Draft(fleet, vscode.Uri.file(join(stateDir, 'fleet-plan.yml')));
  }

  /** Any repository can hold a file of that name, so it counts only as the draft of one of these fleets. */
  static async at(uri: vscode.Uri, fleets: WorkspaceFleet[]): Promise<Draft> {
    requireTrust();
    // A fleet that cannot be located has no draft.
    const drafts = await Promise.all(fleets.map((fleet) => Draft.of(fleet).catch(() => undefined)));
    const draft = drafts.find((each) => each?.uri.fsPath === uri.fsPath);
    if (!draft) throw new UsageError('This file is not a plan that Fleet made for this workspace.');
    return draft;
  }

  private constructor(
    readonly fleet: WorkspaceFleet,
    private readonly uri: vscode.Uri,
  ) {}

  get exists(): boolean {
    return existsSync(this.savedPath);
  }

  write(plan: Plan): void {
    writeFileSync(this.uri.fsPath, plan.after);
    writeFileSync(this.savedPath, JSON.stringify(plan));
  }

  async show(): Promise<void> {
    const plan = this.read();
    const title = `${basename(CONFIG_NAMES[plan.file])} ↔ Plan`;
    const options = { preview: false };
    await vscode.commands.executeCommand(
      'vscode.diff',
      configUri(this.fleet.folder, plan.file),
      this.uri,
      title,
      options,
    );
  }

  /** Names the missions that it added. A draft that cannot be accepted stays as it is. */
  async accept(): Promise<string[]> {
    const { folder } = this.fleet;
    const plan = this.read();
    await this.saveEdits();
    await saveConfig(folder);
    const ids = await acceptPlan(folder, plan, readFileSync(this.uri.fsPath, 'utf8'));
    await this.remove();
    return ids;
  }

  async reject(): Promise<void> {
    this.read();
    // Otherwise closing it would ask whether to save.
    await this.saveEdits();
    await this.remove();
  }

  private get savedPath(): string {
    return `${this.uri.fsPath}.json`;
  }

  private read(): Plan {
    if (!this.exists) throw new UsageError('No plan is waiting. Run "Fleet: Plan" to make one.');
    return JSON.parse(readFileSync(this.savedPath, 'utf8')) as Plan;
  }

  private async saveEdits(): Promise<void> {
    const document = await vscode.workspace.openTextDocument(this.uri);
    if (document.isDirty) await document.save();
  }

  private async remove(): Promise<void> {
    const { fsPath } = this.uri;
    await closeTabs(
      ({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.fsPath === fsPath,
    );
    rmSync(this.savedPath);
    rmSync(fsPath);
  }
}
