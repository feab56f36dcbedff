import * as vscode from 'vscode';
import { catalog } from '../../adapters/catalog.ts';
import { addAccount, type NewAccount } from '../../core/accounts/add.ts';
import type { Catalog } from '../../core/adapter/catalog.ts';
import { addLocalShip } from '../../core/config/edit.ts';
import { type AgentCheck, examine } from '../../core/doctor/examine.ts';
import { safeName } from '../../core/files.ts';
import { firstLine } from '../../core/format.ts';
import { parseAsEdited, saveConfig } from '../config/documents.ts';
import type { Fleets } from '../fleets.ts';
import { answered, notify } from '../messages.ts';
import { inert } from '../present/inert.ts';
import { joinFacts } from '../present/mission-look.ts';
import { standingOf } from '../present/ship-look.ts';
import { wholePath } from '../search-path.ts';
import type { WorkspaceFleet } from '../workspace-fleet.ts';
import { signIn, untilFinished } from './sign-in.ts';
import { chooseFleet, chooseOne, type CommandTable } from './targets.ts';

const AT_A_LIMIT: { label: string; description: NewAccount['onLimit']; detail: string }[] = [
  { label: 'Move to another account', description: 'move', detail: 'It carries on in its worktree at once.' },
  { label: 'Wait for the reset', description: 'wait', detail: 'It stays on the account where it began.' },
  { label: 'Stop', description: 'stop', detail: 'It keeps its work until you resume it.' },
];

export function shipCommands(fleets: Fleets, programs: string): CommandTable {
  return {
    'fleet.addShip': async (argument) => addShip(await chooseFleet(fleets, argument), programs),
    'fleet.addAccount': async (argument) => addLogin(await chooseFleet(fleets, argument)),
    'fleet.signIn': async (argument) => {
      const fleet = await chooseFleet(fleets, argument);
      const named =
        typeof argument === 'string' ? argument : (argument as { ship?: string } | undefined)?.ship;
      await signIn(fleet, named ?? (await chooseSignedOut(fleet)));
    },
    'fleet.refreshQuota': () =>
      vscode.window.withProgress({ location: { viewId: 'fleet.quota' } }, () =>
        Promise.all(fleets.all.map(refreshQuota)),
      ),
  };
}

async function refreshQuota(fleet: WorkspaceFleet): Promise<void> {
  const asked = Date.now();
  await fleet.send('probeShips', {});
  const unread = fleet.snapshot.accounts
    .filter(({ billing = 'subscription', readAt = 0 }) => billing === 'subscription' && readAt < asked)
    .flatMap(({ ships }) => ships);
  if (unread.length === 0) return;
  const why = 'A vendor is asked at most once a minute, and some report only during a run, or never.';
  notify('info', `No new quota reading for ${unread.join(', ')}. ${why}`);
}

async function addShip(fleet: WorkspaceFleet, programs: string): Promise<void> {
  const { folder } = await fleet.locate();
  const items = wholePath().then(async () => agentItems(await examine(catalog, { programs })));
  const options = { title: 'Add Ship', placeHolder: 'Select an agent', ignoreFocusOut: true };
  const { adapter, title, remedy } = (await answered(vscode.window.showQuickPick(items, options))).check;

  const taken = shipIdsOf(fleet);
  const value = [adapter, ...taken.map((_, n) => `${adapter}-${n + 2}`)].find((id) => !taken.includes(id));
  const prompt = `Name the ship. It uses the ${title} login that your terminal uses.`;
  const id = await askName({ title: 'Add Ship', prompt, value }, (name) => taken.includes(name));
  await saveConfig(folder);
  await addLocalShip(folder, { id, adapter });
  await takeUp(fleet);

  if (remedy?.kind === 'sign-in') return signIn(fleet, id);
  if (remedy) {
    const terminal = vscode.window.createTerminal({ name: `Install ${title}` });
    terminal.sendText(remedy.command, false);
    notify('info', `Added ${id}. Press Enter in the terminal to install ${title}.`);
    await untilFinished(terminal);
  } else {
    notify('info', `Added ${id} to .fleet/config.local.yml.`);
  }
  await fleet.send('probeShips', {});
}

function agentItems(checks: AgentCheck[]): (vscode.QuickPickItem & { check: AgentCheck })[] {
  const rank = ({ path, problem }: AgentCheck): number => (!path ? 2 : problem ? 1 : 0);
  return checks
    .toSorted((a, b) => rank(a) - rank(b))
    .map((check) => {
      const { title, path, version, auth, problem, remedy } = check;
      const state = !path ? 'Not installed' : remedy ? 'Signed out' : !problem && 'Signed in';
      return {
        label: title,
        description: inert(joinFacts(version, state, auth?.plan)),
        detail: remedy?.command ?? (problem && inert(firstLine(problem, 200))),
        iconPath: new vscode.ThemeIcon(!path ? 'cloud-download' : problem ? 'warning' : 'pass'),
        check,
      };
    });
}

async function addLogin(fleet: WorkspaceFleet): Promise<void> {
  const location = await fleet.locate();
  const title = 'Add Account';
  const pick = <Item extends vscode.QuickPickItem>(items: Item[], placeHolder: string): Promise<Item> =>
    answered(vscode.window.showQuickPick(items, { title, placeHolder, ignoreFocusOut: true }));

  const agents = (catalog as Catalog).filter(({ cli }) => cli?.signIn && cli.configDirVariable);
  const { entry } = await pick(
    agents.map((entry) => ({ label: entry.title, entry })),
    'Select the agent to sign in to',
  );
  const prompt = `Name the account. The vendor's terms govern the use of several accounts, and may forbid it.`;
  const name = await askName({ title, prompt, placeHolder: 'work' }, (name) =>
    shipIdsOf(fleet).includes(`${entry.name}-${name}`),
  );

  const current = parseAsEdited(fleet.folder).config?.policy.on_limit;
  const { description: onLimit } = await pick(
    AT_A_LIMIT.toSorted((a, b) => Number(b.description === current) - Number(a.description === current)),
    'What should a mission do when its account hits a limit?',
  );
  const shareable = entry.cli?.shareable?.paths;
  const { share = false } = shareable
    ? await pick(
        [
          {
            label: 'Share my instructions and skills',
            detail: `Links ${shareable.join(', ')}.`,
            share: true,
          },
          { label: 'Share nothing', detail: 'The account starts empty.', share: false },
        ],
        'Credentials and conversations always stay apart',
      )
    : {};

  await saveConfig(fleet.folder);
  const { shipId } = await addAccount(location, catalog, { adapter: entry.name, name, onLimit, share });
  await takeUp(fleet);
  await signIn(fleet, shipId);
}

async function chooseSignedOut({ snapshot }: WorkspaceFleet): Promise<string> {
  const items = snapshot.ships
    .filter(({ signedOut }) => signedOut)
    .map((ship) => ({ label: inert(ship.id), description: standingOf(ship), id: ship.id }));
  return (await chooseOne(items, 'Select a ship', 'No ship is signed out.')).id;
}

function askName(options: vscode.InputBoxOptions, isTaken: (name: string) => boolean): Promise<string> {
  const validateInput = (name: string): string | undefined => {
    if (safeName(name) !== name) return 'Use letters and digits, with single hyphens between them.';
    return isTaken(name.toLowerCase()) ? 'That name is taken.' : undefined;
  };
  return answered(vscode.window.showInputBox({ ...options, validateInput, ignoreFocusOut: true }));
}

function shipIdsOf({ folder }: WorkspaceFleet): string[] {
  return parseAsEdited(folder).config?.ships.map(({ id }) => id.toLowerCase()) ?? [];
}

async function takeUp(fleet: WorkspaceFleet): Promise<void> {
  await fleet.refresh();
  await fleet.send('reloadConfig', {});
}
