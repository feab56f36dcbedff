import { fold } from './fields.ts';
import { isWider } from './levels.ts';
import { quote, type Report } from './report.ts';
import type { Locate } from './tree.ts';
import type { Config, Mission } from './types.ts';

/** Finds the faults that show only between missions, or between a mission and the ships. */
export function checkMissions(config: Config, at: Locate, report: Report): void {
  checkBranches(config, at, report);
  checkShips(config, at, report);
  const cycle = findCycle(config.missions);
  if (cycle) {
    const index = config.missions.findIndex(({ id }) => id === cycle[0]);
    const shown = cycle.length > 20 ? [...cycle.slice(0, 10), '…', ...cycle.slice(-5)] : cycle;
    report.error(
      at('missions', index, 'depends'),
      `These missions depend on each other in a cycle: ${shown.join(' → ')}. Remove one dependency.`,
    );
  }
}

function checkBranches({ missions, merge }: Config, at: Locate, report: Report): void {
  const owners = new Map(missions.filter(({ branch }) => !branch).map(({ id }) => [fold(`fleet/${id}`), id]));
  const named = missions.flatMap(({ branch, ...mission }, index) =>
    branch ? [{ ...mission, branch, place: at('missions', index, 'branch') }] : [],
  );
  for (const { id, branch, place, target_branch: target = merge.target_branch } of named) {
    const owner = owners.get(fold(branch));
    if (owner)
      report.error(
        place,
        `Missions ${quote(owner)} and ${quote(id)} are both on branch ${quote(branch)}. Give each its own.`,
      );
    else owners.set(fold(branch), id);
    if (target && fold(target) === fold(branch)) {
      report.error(
        place,
        `${quote(branch)} is the branch that this mission merges into. Name another, or remove "branch".`,
      );
    }
  }
  const branches = new Set(named.map(({ branch }) => fold(branch)));
  for (const { branch, place } of named) {
    const parent = [...branch.matchAll(/\//g)]
      .map(({ index }) => branch.slice(0, index))
      .find((name) => branches.has(fold(name)));
    if (parent)
      report.error(place, `Git cannot have both a branch ${quote(parent)} and ${quote(branch)}. Rename one.`);
  }
}

/** Only notices: a teammate's local file may well have the ship that this one lacks. */
function checkShips({ missions, ships }: Config, at: Locate, report: Report): void {
  const enabled = ships.filter((ship) => ship.enabled);
  missions.forEach(({ id, agent, permissions }, index) => {
    const fits = agent ? enabled.filter((ship) => ship.id === agent || ship.adapter === agent) : enabled;
    if (agent && fits.length === 0) {
      report.notice(
        at('missions', index, 'agent'),
        `No enabled ship matches ${quote(agent)}, so ${quote(id)} cannot run. Add or enable one under "ships".`,
      );
    } else if (
      permissions &&
      fits.length > 0 &&
      fits.every((ship) => isWider(permissions, ship.permissions))
    ) {
      report.notice(
        at('missions', index, 'permissions'),
        `A mission can only narrow its ship's permissions, and no ship for ${quote(id)} has "${permissions}". Set it on a ship.`,
      );
    }
  });
}

/** A depth-first walk with its own stack, since a chain can be longer than the call stack. */
function findCycle(missions: Mission[]): string[] | undefined {
  const unvisited = new Map(missions.map(({ id, depends }) => [id, depends.values()]));
  for (const { id } of missions) {
    const path = [id];
    const onPath = new Set(path);
    for (let current = path.at(-1); current !== undefined; current = path.at(-1)) {
      const next = unvisited.get(current)?.next().value;
      if (next === undefined) {
        onPath.delete(current);
        path.pop();
      } else if (onPath.has(next)) {
        return [...path.slice(path.indexOf(next)), next];
      } else {
        onPath.add(next);
        path.push(next);
      }
    }
  }
  return undefined;
}
