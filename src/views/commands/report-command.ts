import * as vscode from 'vscode';
import type { Fleets } from '../fleets.ts';
import { answered } from '../messages.ts';
import { chooseFleet, type CommandTable } from './targets.ts';

const SCHEME = 'fleet-report';

const SPANS = [
  { label: 'Last 24 hours', hours: 24 },
  { label: 'Last 8 hours', hours: 8 },
  { label: 'Last hour', hours: 1 },
  { label: 'Last 7 days', hours: 7 * 24 },
];

export function reportCommand(fleets: Fleets): CommandTable {
  return {
    'fleet.report': async (argument) => {
      const fleet = await chooseFleet(fleets, argument);
      // The preview would not say why a fleet cannot be reached.
      await fleet.locate();
      const placeHolder = 'Select the time to report on';
      const { hours } = await answered(vscode.window.showQuickPick(SPANS, { placeHolder }));
      const query = JSON.stringify({ folder: fleet.folder, since: Date.now() - hours * 3_600_000 });
      const uri = vscode.Uri.from({ scheme: SCHEME, path: '/Fleet Report.md', query });
      await vscode.commands.executeCommand('markdown.showPreview', uri);
    },
  };
}

export function provideReports(fleets: Fleets): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: async ({ query }) => {
      const { folder, since } = JSON.parse(query) as { folder: string; since: number };
      return (await fleets.at(folder)?.send('report', { since }))?.markdown;
    },
  });
}
