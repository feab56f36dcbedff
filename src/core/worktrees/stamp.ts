import { mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hasCode } from '../errors.ts';
import { makePrivateFolder, readJson, writeJson } from '../files.ts';
import type { FleetLocation } from '../location.ts';
import type { Period, Signatures } from './signature.ts';

/** What Fleet knows about a worktree of its own. It is kept beside it, in `FLEET_HOME/worktrees/<n>/`. */
export interface Stamp {
  /** The folder of the fleet that owns it. */
  fleet: string;
  /** The first of its ten ports. */
  port: number;
  isDock?: boolean;
  /** Set once all files are there. */
  checkedOut?: boolean;
  lacksSubmodules?: boolean;
  /** Of the dock: the ignored files and folders that were there once it was last set up. */
  ignored?: string[];
  /** Set once there is a copy of its git folder from before any mission. `mode` is its own folder's. */
  fresh?: { gitFolder: string; mode: number; at: number };
  /** The last setup that succeeded and, if recycling may keep that, what it made. */
  setup?: { command: string; commit: string; inputs: string; seal?: Signatures };
  /** When each setup began and ended. That tells the ignored files that it made from an agent's. */
  setupTimes?: Period[];
  /** Files that setup left changed. Untouched, they are not the mission's work. */
  leftovers?: Signatures;
  /** Ignored files that were copied in. They are never committed. */
  included?: Signatures;
  /** Their originals in the user's checkout, as they were when they were copied. */
  originals?: Signatures;
  /** Those of them that setup has changed, say to add a port. */
  amended?: string[];
}

const FIRST_PORT = 20_000;

/**
 * Takes the lowest free number under the home, which gives a path and ports that no other worktree has.
 * The number of a `known` worktree is not free, even if its folder was deleted by hand.
 */
export function reserveWorktree({ home, folder, checkout }: FleetLocation, known: readonly string[]): string {
  const root = realpathSync.native(makePrivateFolder(join(home, 'worktrees')));
  const taken = new Set([...readdirSync(root), ...known.map((path) => basename(dirname(path)))]);
  for (let number = 1; ; number++) {
    if (taken.has(String(number))) continue;
    const worktree = join(root, String(number), basename(checkout));
    try {
      mkdirSync(dirname(worktree));
    } catch (error) {
      if (hasCode(error, 'EEXIST')) continue;
      throw error;
    }
    writeJson(stampPath(worktree), { fleet: folder, port: FIRST_PORT + 10 * number } satisfies Stamp);
    return worktree;
  }
}

/** The fleet's one worktree for verifying commits that are no mission's. The caller holds the dock's lock. */
export function reserveDock(location: FleetLocation): string {
  const dock = findDock(location) ?? reserveWorktree(location, []);
  updateStamp(dock, { isDock: true });
  writeJson(join(location.stateDir, 'dock.json'), dock);
  return dock;
}

export function findDock({ stateDir, folder }: FleetLocation): string | undefined {
  const dock = readJson<string>(join(stateDir, 'dock.json'));
  const stamp = dock ? readStamp(dock) : undefined;
  return stamp?.isDock && stamp.fleet === folder ? dock : undefined;
}

export function readStamp(worktree: string): Stamp | undefined {
  return readJson(stampPath(worktree));
}

export function updateStamp(worktree: string, changes: Partial<Stamp>): void {
  writeJson(stampPath(worktree), { ...readStamp(worktree), ...changes });
}

export function stampPath(worktree: string): string {
  return join(dirname(worktree), '.fleet-worktree.json');
}
