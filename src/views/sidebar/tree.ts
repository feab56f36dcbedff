import * as vscode from 'vscode';
import type { Fleets } from '../fleets.ts';
import { isLive } from '../present/mission-actions.ts';
import { needsUser } from '../present/mission-look.ts';
import { throttle } from '../throttle.ts';
import { type Row, rowsOf } from './rows.ts';

/** The editor debounces a tree by 200 ms and starts over at each change, so faster updates never show. */
const REDRAW_MS = 300;

export function showTree(fleets: Fleets): vscode.Disposable {
  const provider = new RowProvider();
  const view = vscode.window.createTreeView('fleet.tree', { treeDataProvider: provider });
  let clock: NodeJS.Timeout | undefined;
  let wasLive: boolean | undefined;

  const update = throttle(REDRAW_MS, () => {
    const missions = fleets.missions.map(({ mission }) => mission);
    provider.show(rowsOf(fleets.all, Date.now()));

    const waiting = missions.filter(needsUser).length;
    view.badge = { value: waiting, tooltip: `${waiting} waiting for you` };
    view.message =
      vscode.workspace.isTrusted || fleets.all.length === 0
        ? undefined
        : 'Restricted Mode: trust this workspace to run missions.';

    const live = missions.some(isLive);
    if (live !== wasLive) void vscode.commands.executeCommand('setContext', 'fleet.live', live);
    wasLive = live;

    clearTimeout(clock);
    if (view.visible && missions.some(({ runningSince }) => runningSince)) clock = setTimeout(update, 1000);
  });

  update();
  return vscode.Disposable.from(
    view,
    provider,
    fleets.onDidChange(update),
    view.onDidChangeVisibility(update),
    {
      dispose: () => clearTimeout(clock),
    },
  );
}

/** Redraws only the rows that changed, so that a busy mission does not close the hover on another. */
class RowProvider implements vscode.TreeDataProvider<Row> {
  private roots: Row[] = [];
  private hasRows?: boolean;
  private readonly loaded = new WeakMap<Row, { version: string; rows: Promise<Row[]> }>();
  private readonly clicks = new Map<string, vscode.Disposable>();
  private readonly changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  show(rows: Row[]): void {
    if (this.hasRows !== rows.length > 0) {
      this.hasRows = rows.length > 0;
      void vscode.commands.executeCommand('setContext', 'fleet.found', this.hasRows);
    }
    if (haveSameKeys(this.roots, rows)) {
      const changed = patch(this.roots, rows);
      if (changed.length > 0) this.changed.fire(changed);
    } else {
      this.roots = rows;
      this.changed.fire(undefined);
    }
  }

  dispose(): void {
    for (const click of this.clicks.values()) click.dispose();
  }

  getChildren(row?: Row): Row[] | Promise<Row[]> {
    if (!row?.lazy) return row ? (row.children ?? []) : this.roots;
    const { version, load } = row.lazy;
    if (this.loaded.get(row)?.version !== version) this.loaded.set(row, { version, rows: load() });
    return this.loaded.get(row)?.rows ?? [];
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { key, label, description, tooltip, icon, color, context, command, children, lazy, resource } = row;
    const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
    return {
      id: key,
      label,
      description,
      tooltip,
      iconPath: icon && new vscode.ThemeIcon(icon, color ? new vscode.ThemeColor(color) : undefined),
      resourceUri: resource,
      contextValue: context?.join(' '),
      command: command && this.withoutArguments(row, command),
      collapsibleState: children ? Expanded : lazy ? Collapsed : None,
      accessibilityInformation: { label: [label, description].filter(Boolean).join(', ') },
    };
  }

  /** The editor forgets a row's arguments while it redraws the row, and a click in that moment would fail. */
  private withoutArguments(
    { key, folder, id, path }: Row,
    { command, title }: vscode.Command,
  ): vscode.Command {
    const click = `_fleet.click ${key}`;
    if (!this.clicks.has(click)) {
      const run = (): unknown => vscode.commands.executeCommand(command, { folder, id, path });
      this.clicks.set(click, vscode.commands.registerCommand(click, run));
    }
    return { command: click, title };
  }
}

/** Updates rows in place, since the editor knows them by identity, and gives those that changed. */
function patch(shown: Row[], next: Row[]): Row[] {
  return shown.flatMap((row, index) => {
    const { children = [], ...look } = row;
    const { children: nextChildren = [], ...nextLook } = next[index] ?? row;
    if (haveSameKeys(children, nextChildren) && JSON.stringify(look) === JSON.stringify(nextLook)) {
      return patch(children, nextChildren);
    }
    return [Object.assign(row, next[index])];
  });
}

function haveSameKeys(one: Row[], other: Row[]): boolean {
  return one.length === other.length && one.every((row, index) => row.key === other[index]?.key);
}
