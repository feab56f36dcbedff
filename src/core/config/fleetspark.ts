import type { Report } from './report.ts';
import { child, type Dictionary, type Place, type Tree } from './tree.ts';

/** The keys of a FleetSpark config that mean nothing here. */
export const fleetSparkKeys = {
  top: ['commander', 'heartbeat', 'machine', 'brief', 'notifications', 'plugins'],
  execution: ['strategy', 'unresponsive_threshold_min', 'shadow_dispatch', 'shadow_delay_min'],
  merge: ['auto_rebase'],
};

export function dropFleetSparkKeys(root: Dictionary, report: Report): void {
  const dropped: { name: string; place: Place }[] = [];
  for (const [section, keys] of Object.entries(fleetSparkKeys)) {
    const parent = section === 'top' ? root : child(root, section);
    if (parent?.kind !== 'map') continue;
    for (const [key, field] of parent.fields) {
      if (!keys.includes(key) || isStrayBrief(key, field)) continue;
      parent.fields.delete(key);
      dropped.push({
        name: parent === root ? key : `${section}.${key}`,
        place: field.keyPlace ?? field.place,
      });
    }
  }
  if (!dropped[0]) return;
  const names = dropped.map(({ name }) => name).join(', ');
  report.notice(dropped[0].place, `These FleetSpark keys have no effect and can be removed: ${names}.`);
}

/** FleetSpark's `brief` is a map. Text there is a mission's brief that lost its indent. */
function isStrayBrief(key: string, field: Tree): boolean {
  return key === 'brief' && field.kind === 'leaf' && field.text !== undefined;
}
