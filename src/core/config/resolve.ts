import { findBuiltIn, type Catalog } from '../adapter/catalog.ts';
import { UsageError } from '../errors.ts';
import { fold } from './fields.ts';
import { isWider } from './levels.ts';
import { Names } from './names.ts';
import { quote, type Report } from './report.ts';
import { configShape, type Written } from './schema.ts';
import type { Locate } from './tree.ts';
import type { Config, Ship } from './types.ts';

const MOST_DEFAULT_SPARES = 4;

/** Fills in the defaults that depend on other keys, and finds the ship or adapter behind each name. */
export function resolve(written: Written, catalog: Catalog, at: Locate, report: Report): Config {
  const ships = resolveShips(written, catalog);
  const slots = ships.reduce((sum, ship) => sum + (ship.enabled ? ship.slots : 0), 0);
  const agents = agentNames(ships, catalog);
  const prefer = agents.findAll(written.policy.prefer, (item) => at('policy', 'prefer', item), report);
  const { setup, teardown, setup_inputs, spares = Math.min(slots, MOST_DEFAULT_SPARES) } = written.worktree;
  const { command, ...verify } = written.verify;
  const config = {
    ...written,
    ships,
    allow: [...new Set(written.allow)],
    policy: { ...written.policy, prefer },
    worktree: { ...(setup && { setup }), setup_inputs, ...(teardown && { teardown }), spares },
    verify: { ...(command && { command }), ...verify },
    missions: written.missions.map((mission, index) =>
      mission.agent
        ? { ...mission, agent: agents.find(mission.agent, at('missions', index, 'agent'), report) }
        : mission,
    ),
  };
  checkShips(config, at, report);
  return config;
}

/** The ship id or adapter name that `typed` means as a mission's `agent`. */
export function resolveAgent(typed: string, ships: Pick<Ship, 'id' | 'adapter'>[], catalog: Catalog): string {
  const agents = agentNames(ships, catalog);
  const agent = agents.get(typed);
  if (!agent) throw new UsageError(agents.unknown(typed));
  return agent;
}

function resolveShips({ ships, resources }: Written, catalog: Catalog): Ship[] {
  const listed = ships.length > 0 ? ships : configShape.ships.parse([{ id: catalog[0].name }]);
  return listed.map(
    ({ id, adapter = catalog[0].name, slots = resources.max_missions_per_ship, ...ship }) => ({
      id,
      adapter: findBuiltIn(catalog, fold(adapter))?.name ?? adapter,
      ...(!findBuiltIn(catalog, fold(adapter)) && { custom_adapter: true }),
      slots,
      ...ship,
      allow: [...new Set(ship.allow)],
    }),
  );
}

/** Later entries win, so a ship's id comes before an adapter of the same name. */
function agentNames(ships: Pick<Ship, 'id' | 'adapter'>[], catalog: Catalog): Names {
  return new Names('ship or adapter', [
    ...ships.map(({ adapter }) => [adapter, adapter] as const),
    ...catalog.flatMap(({ name, aliases }) => [name, ...aliases].map((alias) => [alias, name] as const)),
    ...ships.map(({ id }) => [id, id] as const),
  ]);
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
