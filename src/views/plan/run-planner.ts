import * as vscode from 'vscode';
import { firstLine } from '../../core/format.ts';
import { makePlan, type Plan } from '../../core/plan/plan.ts';
import { inert } from '../present/inert.ts';
import { statusOf } from '../present/mission-look.ts';
import type { WorkspaceFleet } from '../workspace-fleet.ts';
import { closeTabs } from './close-tabs.ts';

const PROGRESS = { location: vscode.ProgressLocation.Notification, title: 'Planning', cancellable: true };

/** Makes a plan behind a notification that says what the planner is doing, links to it and can cancel it. */
export async function runPlanner(fleet: WorkspaceFleet, goal: string): Promise<Plan> {
  const { session } = await fleet.connect();
  return vscode.window.withProgress(PROGRESS, async (progress, token) => {
    const cancelled = new AbortController();
    token.onCancellationRequested(() => cancelled.abort(new vscode.CancellationError()));

    const report = (): void => {
      const planner = fleet.planner && fleet.mission(fleet.planner);
      if (!planner) return;
      const watch = `[Watch the planner](command:fleet.open?${encodeURIComponent(JSON.stringify([planner.id]))})`;
      progress.report({ message: `${watch} · ${inert(firstLine(statusOf(planner), 120))}` });
    };
    const onStarted = (id: string): void => {
      fleet.planner = id;
      report();
    };

    const stopReporting = session.onSnapshot(report);
    try {
      return await makePlan(session, { goal, signal: cancelled.signal, onStarted });
    } finally {
      const { planner } = fleet;
      fleet.planner = undefined;
      stopReporting();
      await closeTabs(({ input, label }) => input instanceof vscode.TabInputWebview && label === planner);
    }
  });
}
