import { tmpdir } from 'node:os';
import { accountOf } from '../adapter/account.ts';
import { findBuiltIn, type Catalog, type CatalogEntry } from '../adapter/catalog.ts';
import { findProgram } from '../adapter/cli.ts';
import type { Account, AuthStatus } from '../adapter/contract.ts';
import type { ProbeOrders, ShipReport } from '../adapter/probe.ts';
import { runProbe } from '../accounts/prober.ts';
import { readConfigTexts } from '../config/files.ts';
import { parseConfig } from '../config/parse.ts';
import type { ConfigTexts, Ship } from '../config/types.ts';
import { messageOf } from '../errors.ts';
import { makePrivateFolder } from '../files.ts';
import { git } from '../git/git.ts';
import { fleetHome, type FleetLocation } from '../location.ts';
import { userEnvironment } from '../process/environment.ts';
import { outputOf } from '../process/output.ts';

/** How one agent stands on this machine, under the ambient login or as one ship runs it. */
export interface AgentCheck {
  adapter: string;
  title: string;
  /** Set for a configured ship. */
  ship?: string;
  /** Where its program is. Absent when it is not installed, or has none. */
  path?: string;
  version?: string;
  auth?: AuthStatus;
  /** Why it cannot take a mission. */
  problem?: string;
  /** The vendor's own command that mends the problem. A ship's is in `problem`, with its login's folder. */
  remedy?: { kind: 'install' | 'sign-in'; command: string };
}

export interface GitCheck {
  version?: string;
  problem?: string;
}

/** The first with `merge-tree --write-tree`. */
const OLDEST_GIT = '2.38';

/** Checks each built-in agent that has a program and then, given a fleet, each of its enabled ships. */
export function examine(
  catalog: Catalog,
  { programs, location }: { programs: string; location?: FleetLocation },
): Promise<AgentCheck[]> {
  const shipsIn = (texts: ConfigTexts): Ship[] =>
    parseConfig(texts, catalog).config?.ships.filter(({ enabled }) => enabled) ?? [];
  const builtIn = catalog.filter(({ cli }) => cli).map(({ name }) => ({ id: name, adapter: name }));
  const place = location ?? outsideAnyFleet();
  makePrivateFolder(place.stateDir);

  const checks = new Map<string, Promise<AgentCheck>>();
  const checkOnce = (ship: Ship): Promise<AgentCheck> => {
    const key = JSON.stringify([
      ship.adapter,
      ship.account,
      ship.config_dir,
      ship.command,
      ship.env,
      ship.options,
    ]);
    const checked = checks.get(key) ?? check(ship, findBuiltIn(catalog, ship.adapter), place, programs);
    checks.set(key, checked);
    return checked;
  };
  return Promise.all([
    ...shipsIn({ shared: JSON.stringify({ ships: builtIn }) }).map(checkOnce),
    ...(location ? shipsIn(readConfigTexts(location.folder)) : []).map(async (ship) => ({
      ...(await checkOnce(ship)),
      ship: ship.id,
      remedy: undefined,
    })),
  ]);
}

export async function examineGit(): Promise<GitCheck> {
  try {
    const version = versionIn(await git(tmpdir(), ['--version'])) ?? '';
    const isTooOld = version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) < 0;
    return { version, problem: isTooOld ? `Fleet needs git ${OLDEST_GIT} or later to merge.` : undefined };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

async function check(
  ship: Ship,
  entry: CatalogEntry | undefined,
  location: FleetLocation,
  programs: string,
): Promise<AgentCheck> {
  const names = { adapter: ship.adapter, title: entry?.title ?? ship.adapter };
  const cli = entry?.cli && { title: entry.title, ...entry.cli };
  let account: Account;
  let path: string | undefined;
  try {
    account = accountOf(ship, location);
    path = cli && findProgram(cli, account);
  } catch (error) {
    return { ...names, problem: messageOf(error), remedy: cli && { kind: 'install', command: cli.install } };
  }

  const env = { ...userEnvironment(), ...account.env };
  const [version, { auth, problem }] = await Promise.all([
    cli && outputOf(cli, { args: ['--version'], env, account }).then(versionIn, () => undefined),
    askAgent(ship, location, programs),
  ]);
  const signIn = auth?.loggedIn === false ? cli?.signIn : undefined;
  return {
    ...names,
    path,
    version,
    auth,
    problem,
    remedy: signIn ? { kind: 'sign-in', command: signIn } : undefined,
  };
}

async function askAgent(ship: Ship, location: FleetLocation, programs: string): Promise<ShipReport> {
  let answer: ShipReport = { problem: 'It gave no answer when asked for its sign-in.' };
  const orders: ProbeOrders = { ship, location, questions: ['report'] };
  await runProbe(programs, orders, new AbortController().signal, ({ report = answer }) => (answer = report));
  return answer;
}

function outsideAnyFleet(): FleetLocation {
  const home = fleetHome();
  return { home, folder: home, checkout: home, gitDir: home, stateDir: home };
}

function versionIn(output: string): string | undefined {
  return /\d+(\.\d+)+/.exec(output)?.[0];
}
