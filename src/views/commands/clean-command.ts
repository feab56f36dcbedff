import { sep } from 'node:path';
import * as vscode from 'vscode';
import type { DiskItem } from '../../core/clean/items.ts';
import { formatBytes, listSome } from '../../core/format.ts';
import type { Fleets } from '../fleets.ts';
import { notify } from '../messages.ts';
import { inert } from '../present/inert.ts';
import { joinFacts } from '../present/mission-look.ts';
import { accepted } from './quick-pick.ts';
import { chooseFleet, type CommandTable } from './targets.ts';

type Choice = vscode.QuickPickItem & { item?: DiskItem };

const KINDS: Record<DiskItem['kind'], { name: string; icon: string }> = {
  worktree: { name: 'Worktree', icon: 'folder' },
  spare: { name: 'Spare worktree', icon: 'folder' },
  dock: { name: 'Worktree for merges', icon: 'git-merge' },
  stray: { name: 'Unknown folder', icon: 'question' },
  log: { name: 'Log', icon: 'output' },
  cache: { name: 'Cache', icon: 'database' },
  branch: { name: 'Branch', icon: 'git-branch' },
};

const GROUPS: [DiskItem['goes'], string][] = [
  ['by-default', 'not needed'],
  ['if-named', 'optional'],
  ['never', 'cannot be removed'],
];

export function cleanCommand(fleets: Fleets): CommandTable {
  return {
    'fleet.clean': async (argument) => {
      const fleet = await chooseFleet(fleets, argument);
      const items = await busy('Measuring what Fleet keeps on disk', fleet.send('surveyDisk', {}));
      if (items.length === 0) return notify('info', 'There is nothing to clean up.');
      const paths = (await pickItems(items)).map(({ path }) => path);
      if (paths.length === 0) return;

      const { removed, kept } = await busy('Cleaning up', fleet.send('clean', { paths }));
      const freed = `Freed ${sizeOf(removed)}.`;
      if (kept.length === 0) return notify('info', freed);
      const stayed = kept.map((item) => `${nameOf(item)} (${item.reason})`);
      notify('warning', `${freed} Some had to stay: ${listSome(stayed, 3)}.`);
    },
  };
}

function busy<Result>(title: string, work: Promise<Result>): Thenable<Result> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () => work);
}

function pickItems(items: DiskItem[]): Promise<DiskItem[]> {
  const pick = vscode.window.createQuickPick<Choice>();
  const chosen = (): DiskItem[] =>
    pick.selectedItems.flatMap(({ item }) => (item?.goes !== 'never' && item) || []);
  const showTotal = (): void => void (pick.title = `Clean Up: free ${sizeOf(chosen())} of ${sizeOf(items)}`);

  pick.placeholder = 'Select what to remove. Work that exists nowhere else always stays.';
  pick.canSelectMany = true;
  pick.matchOnDescription = true;
  pick.items = GROUPS.flatMap<Choice>(([goes, label]) => [
    { label, kind: vscode.QuickPickItemKind.Separator },
    ...items
      .filter((item) => item.goes === goes)
      .sort((one, other) => other.bytes - one.bytes)
      .map(choiceOf),
  ]);
  pick.selectedItems = pick.items.filter(({ item }) => item?.goes === 'by-default');
  pick.onDidChangeSelection((selected) => {
    // A quick pick has no disabled items.
    const allowed = selected.filter(({ item }) => item?.goes !== 'never');
    if (allowed.length < selected.length) pick.selectedItems = allowed;
    showTotal();
  });
  showTotal();
  return accepted(pick, chosen);
}

function choiceOf(item: DiskItem): Choice {
  const { kind, bytes, path, mission, goes, reason } = item;
  const facts =
    kind === 'branch'
      ? path.replace('refs/heads/', '')
      : joinFacts(formatBytes(bytes), !mission && path.split(sep).slice(-2).join(sep));
  return {
    item,
    label: inert(nameOf(item)),
    description: inert(facts),
    detail: reason && inert(`${goes === 'never' ? 'Stays' : 'Stays unless ticked'}, because ${reason}.`),
    iconPath: new vscode.ThemeIcon(goes === 'never' ? 'lock' : KINDS[kind].icon),
  };
}

function nameOf({ kind, mission }: DiskItem): string {
  return mission ? `${KINDS[kind].name} of ${mission}` : KINDS[kind].name;
}

function sizeOf(items: DiskItem[]): string {
  return formatBytes(items.reduce((sum, { bytes }) => sum + bytes, 0));
}
