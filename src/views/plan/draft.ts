import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { CONFIG_NAMES } from '../../core/config/files.ts';
import { UsageError } from '../../core/errors.ts';
import { acceptPlan, type Plan } from '../../core/plan/plan.ts';
import { configUri, saveConfig } from '../config/documents.ts';
import type { WorkspaceFleet } from '../workspace-fleet.ts';
import { closeTabs } from './close-tabs.ts';

interface Saved {
  folder: string;
  plan: Plan;
}

/** A plan that waits for the user, as the config would be with it. It is a file, so it outlives the window. */
export class Draft {
  static async of(fleet: WorkspaceFleet): Promise<Draft> {
    // The menus in package.json know a draft by this name.
    return new Draft(vscode.Uri.file(join((await fleet.locate()).stateDir, 'fleet-plan.yml')));
  }

  constructor(private readonly uri: vscode.Uri) {}

  get exists(): boolean {
    return existsSync(this.savedPath);
  }

  write(saved: Saved): void {
    writeFileSync(this.uri.fsPath, saved.plan.after);
    writeFileSync(this.savedPath, JSON.stringify(saved));
  }

  async show(): Promise<void> {
    const { folder, plan } = this.read();
    const title = `${basename(CONFIG_NAMES[plan.file])} ↔ Plan`;
    const options = { preview: false };
    await vscode.commands.executeCommand(
      'vscode.diff',
      configUri(folder, plan.file),
      this.uri,
      title,
      options,
    );
  }

  /** Names the missions that it added. A draft that cannot be accepted stays as it is. */
  async accept(): Promise<{ folder: string; ids: string[] }> {
    const { folder, plan } = this.read();
    await this.saveEdits();
    await saveConfig(folder);
    const ids = await acceptPlan(folder, plan, readFileSync(this.uri.fsPath, 'utf8'));
    await this.remove();
    return { folder, ids };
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

  private read(): Saved {
    if (!this.exists) throw new UsageError('No plan is waiting. Run "Fleet: Plan" to make one.');
    return JSON.parse(readFileSync(this.savedPath, 'utf8')) as Saved;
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
