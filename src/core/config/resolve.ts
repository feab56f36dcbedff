import { findBuiltIn, type Catalog } from '../adapter/catalog.ts';
import { fold } from './fields.ts';
import { quote, suggest, type Report } from './report.ts';
import { configShape, type Written } from './schema.ts';
import type { Locate, Path } from './tree.ts';
import type { Config, Ship } from './types.ts';

const MOST_DEFAULT_SPARES = 4;

/** Fills in the defaults that depend on other keys, and turns each reference into the name that it means. */
export function resolve(written: Written, catalog: Catalog, at: Locate, report: Report): Config {
  const ships = resolveShips(written, catalog);
  const slots = ships.reduce((sum, ship) => sum + (ship.enabled ? ship.slots : 0), 0);
  const agents = agentNames(ships, catalog);
  const missionIds = new Map(written.missions.map(({ id }) => [fold(id), id]));

  function lookUp(typed: string, names: Map<string, string>, what: string, path: Path): string[] {
    const found = names.get(fold(typed));
    if (found === undefined && !report.full) {
      report.error(
        at(...path),
        `Unknown ${what} ${quote(typed)}. ${suggest(typed, [...new Set(names.values())])}`,
      );
    }
    return found === undefined ? [] : [found];
  }

  /** A name may hold a comma, so an item is split only when it names nothing as a whole. */
  function lookUpAll(items: string[], names: Map<string, string>, what: string, path: Path): string[] {
    const found = items.flatMap((item, index) =>
      (names.has(fold(item)) ? [item] : item.split(/[,，、]/).map((part) => part.trim()))
        .filter(Boolean)
        .flatMap((part) => lookUp(part, names, what, [...path, index])),
    );
    return [...new Set(found)];
  }

  const { setup, teardown, setup_inputs, spares = Math.min(slots, MOST_DEFAULT_SPARES) } = written.worktree;
  const { command, ...verify } = written.verify;
  return {
    ...written,
    ships,
    allow: [...new Set(written.allow)],
    policy: {
      ...written.policy,
      prefer: lookUpAll(written.policy.prefer, agents, 'ship or adapter', ['policy', 'prefer']),
    },
    worktree: { ...(setup && { setup }), setup_inputs, ...(teardown && { teardown }), spares },
    verify: { ...(command && { command }), ...verify },
    missions: written.missions.map((mission, index) => ({
      ...mission,
      ...(mission.agent && {
        agent: lookUp(mission.agent, agents, 'ship or adapter', ['missions', index, 'agent'])[0],
      }),
      depends: lookUpAll(mission.depends, missionIds, 'dependency', ['missions', index, 'depends']),
    })),
  };
}

function resolveShips({ ships, resources }: Written, catalog: Catalog): Ship[] {
  const listed = ships.length > 0 ? ships : configShape.ships.parse([{ id: catalog[0].name }]);
  return listed.map(
    ({ id, adapter = catalog[0].name, slots = resources.max_missions_per_ship, ...ship }) => ({
      id,
      adapter: findBuiltIn(catalog, adapter)?.name ?? adapter,
      slots,
      ...ship,
      allow: [...new Set(ship.allow)],
    }),
  );
}

/** Later entries win, so a ship's id comes before an adapter of the same name. */
function agentNames(ships: Ship[], catalog: Catalog): Map<string, string> {
  return new Map([
    ...ships.map(({ adapter }) => [fold(adapter), adapter] as const),
    ...catalog.flatMap(({ name, aliases }) => [name, ...aliases].map((alias) => [alias, name] as const)),
    ...ships.map(({ id }) => [fold(id), id] as const),
  ]);
}
