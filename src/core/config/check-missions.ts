import { fold } from './fields.ts';
import { Names } from './names.ts';
import { quote, type Report } from './report.ts';
import type { Written } from './schema.ts';
import type { Locate } from './tree.ts';
import type { Mission } from './types.ts';

/** Spells each dependency as its mission does, and reports those that are unknown or circular. */
export function linkMissions(written: Mission[], at: Locate, report: Report): Mission[] {
  const ids = new Names(
    'dependency',
    written.map(({ id }) => [id, id]),
  );
  const missions = written.map((mission, index) => ({
    ...mission,
    depends: ids.findAll(mission.depends, (item) => at('missions', index, 'depends', item), report),
  }));
  const cycle = findCycle(missions);
  if (cycle) {
    const index = missions.findIndex(({ id }) => id === cycle[0]);
    const shown = cycle.length > 20 ? [...cycle.slice(0, 10), '…', ...cycle.slice(-5)] : cycle;
    report.error(
      at('missions', index, 'depends'),
      `These missions depend on each other in a cycle: ${shown.join(' → ')}. Remove one dependency.`,
    );
  }
  return missions;
}

export function checkBranches({ missions, merge }: Written, at: Locate, report: Report): void {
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
