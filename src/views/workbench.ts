import * as vscode from 'vscode';
import { cleanCommand } from './commands/clean-command.ts';
import { fleetCommands } from './commands/fleet-commands.ts';
import { missionCommands } from './commands/mission-commands.ts';
import { planCommands } from './commands/plan-commands.ts';
import { raceCommands } from './commands/race-commands.ts';
import { provideReports, reportCommand } from './commands/report-command.ts';
import { requestCommands } from './commands/request-commands.ts';
import { reviewCommands } from './commands/review-commands.ts';
import { routingCommands } from './commands/routing-commands.ts';
import { shipCommands } from './commands/ship-commands.ts';
import { worktreeCommands } from './commands/worktree-commands.ts';
import { provideCodeLenses } from './config/code-lens.ts';
import { showDiagnostics } from './config/diagnostics.ts';
import { Fleets } from './fleets.ts';
import { showingErrors } from './messages.ts';
import { sendNotifications } from './notifications.ts';
import { graphPanels } from './panels/graph-panels.ts';
import { missionPanels } from './panels/mission-panels.ts';
import { NewMissionPanel } from './panels/new-mission-panel.ts';
import { racePanels } from './panels/race-panels.ts';
import { GRAPH_PANEL, MISSION_PANEL, NEW_MISSION_PANEL, RACE_PANEL } from './panels/view-types.ts';
import { offerQuickFix } from './quick-fix.ts';
import { serveQuota } from './quota/quota-view.ts';
import { provideDocuments } from './review/documents.ts';
import { Threads } from './review/threads.ts';
import { watchReviews } from './review/watch.ts';
import { showStatusItem } from './sidebar/status-item.ts';
import { showTree } from './sidebar/tree.ts';

export interface Workbench {
  execute(command: string, args: unknown[]): Promise<void>;
  /** Takes up a panel that was open before the window reloaded. */
  restore(panel: vscode.WebviewPanel, state: unknown): void;
  showQuota(view: vscode.WebviewView): void;
  close(): Promise<void>;
}

export async function openWorkbench(context: vscode.ExtensionContext): Promise<Workbench> {
  const fleets = new Fleets(context.asAbsolutePath('dist'));
  const panels = missionPanels(context.extensionUri, fleets);
  const newMission = new NewMissionPanel(context.extensionUri, fleets, panels);
  const threads = new Threads(fleets);
  // At once, since the editor may be restoring a review.
  context.subscriptions.push(threads, provideDocuments(), watchReviews(fleets));
  const graphs = graphPanels(context.extensionUri, fleets);
  const races = racePanels(context.extensionUri, fleets);
  const restorers: Record<string, Pick<Workbench, 'restore'>> = {
    [MISSION_PANEL]: panels,
    [NEW_MISSION_PANEL]: newMission,
    [GRAPH_PANEL]: graphs,
    [RACE_PANEL]: races,
  };
  const commands = {
    ...fleetCommands(fleets, newMission),
    ...missionCommands(fleets, panels),
    ...planCommands(fleets, graphs),
    ...raceCommands(fleets, races),
    ...cleanCommand(fleets),
    ...reportCommand(fleets),
    ...requestCommands(fleets),
    ...reviewCommands(fleets, threads),
    ...routingCommands(fleets),
    ...shipCommands(fleets, context.asAbsolutePath('dist')),
    ...worktreeCommands(fleets, context.asAbsolutePath('dist/fleet.js')),
  };

  await fleets.refresh();
  context.subscriptions.push(
    showTree(fleets),
    showStatusItem(fleets),
    showDiagnostics(),
    provideCodeLenses(fleets),
    provideReports(fleets),
    offerQuickFix(),
    sendNotifications(fleets, panels, races),
  );

  return {
    execute: (command, args) => showingErrors(() => commands[command]?.(...args)),
    restore: (panel, state) => restorers[panel.viewType]?.restore(panel, state),
    showQuota: (view) => serveQuota(view, context.extensionUri, fleets),
    close: () => fleets.close(),
  };
}
