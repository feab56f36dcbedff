import * as vscode from 'vscode';
import { catalog } from '../../adapters/catalog.ts';
import { findBuiltIn } from '../../core/adapter/catalog.ts';
import type { Fleets } from '../fleets.ts';
import { servePage } from '../panels/page.ts';
import type { WorkspaceFleet } from '../workspace-fleet.ts';
import type { FleetQuota, QuotaCalls, QuotaModel } from './protocol.ts';
import { totalsOf } from './totals.ts';

export function serveQuota(view: vscode.WebviewView, extension: vscode.Uri, fleets: Fleets): void {
  const update = servePage<QuotaCalls>(view, extension, {
    script: 'quota',
    model: (): QuotaModel => ({ fleets: fleets.all.filter(({ problem }) => !problem).map(quotaOf) }),
    handlers: {
      spending: async ({ folder }) => totalsOf((await fleets.at(folder)?.send('spending', {})) ?? []),
      signIn: (ship) => void vscode.commands.executeCommand('fleet.signIn', ship),
    },
  });
  const listener = fleets.onDidChange(update);
  view.onDidDispose(() => void listener.dispose());
}

function quotaOf({ folder, name, snapshot }: WorkspaceFleet): FleetQuota {
  return {
    folder,
    name,
    accounts: snapshot.accounts.map((account) => ({
      ...account,
      title: findBuiltIn(catalog, account.adapter)?.title ?? account.adapter,
    })),
    workedMs: snapshot.missions.reduce((sum, { elapsedMs = 0 }) => sum + elapsedMs, 0),
  };
}
