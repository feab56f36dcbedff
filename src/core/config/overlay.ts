import { fold, tidy } from './fields.ts';
import { quote, where, type Report } from './report.ts';
import { missionShape } from './schema.ts';
import { child, isEmpty, type Dictionary, type List, type Tree } from './tree.ts';

/** Lays the local file over the shared one. Every value keeps the place that it came from. */
export function overlay(shared: Dictionary, local: Dictionary, report: Report): Dictionary {
  const root = mergeMaps(expand(shared, report), expand(local, report));
  for (const [key, kind] of [
    ['ships', 'ship'],
    ['missions', 'mission'],
  ] as const) {
    const list = child(root, key);
    if (list?.kind !== 'list') continue;
    checkUnique(list, kind, report);
    if (kind === 'mission') root.fields.set(key, withoutOrphans(list, report));
  }
  return root;
}

export function idOf(entry: Tree): string | undefined {
  const id = child(entry, 'id');
  return id?.kind === 'leaf' && id.text !== undefined ? tidy(id.text) : undefined;
}

/** Spells out short forms, so that a short form in one file merges with a long one in the other. */
function expand(map: Dictionary, report: Report): Dictionary {
  const fields = new Map(map.fields);
  for (const [key, field] of fields) {
    if (field.kind === 'list' && (key === 'ships' || key === 'missions')) {
      const items = field.items.map((item) => (item.kind === 'map' ? expand(item, report) : item));
      fields.set(key, { ...field, items });
    }
    if (field.kind !== 'leaf' || field.text === undefined) continue;
    if (key === 'verify') {
      if (typeof field.value === 'boolean' || /^(yes|no|on|off|none)$/i.test(field.text)) {
        report.error(
          field.place,
          `"verify" takes a command, not a switch. Write "" for none, or { command: ${field.text} } to run that.`,
        );
      }
      fields.set(key, { ...field, kind: 'map', fields: new Map([['command', field]]) });
    } else if (key === 'allow') {
      if (typeof field.value === 'boolean' || /,\s/.test(field.text)) {
        report.error(field.place, '"allow" takes a list of commands. Write it as ["npm test", "make *"].');
      }
      fields.set(key, { ...field, kind: 'list', items: field.text ? [field] : [] });
    }
  }
  return { ...map, fields };
}

function mergeMaps(under: Dictionary, over: Dictionary, inOptions = false): Dictionary {
  const fields = new Map(under.fields);
  for (const [key, field] of over.fields) {
    const base = fields.get(key);
    fields.set(key, base ? merge(key, base, field, inOptions) : field);
  }
  return { ...under, fields };
}

function merge(key: string, under: Tree, over: Tree, inOptions: boolean): Tree {
  if (isEmpty(over)) return under;
  if (under.kind === 'map' && over.kind === 'map')
    return mergeMaps(under, over, inOptions || key === 'options');
  if (inOptions || isEmpty(under) || over.kind !== 'list' || !['allow', 'ships', 'missions'].includes(key))
    return over;
  // A malformed shared list stays, to be reported rather than hidden.
  if (under.kind !== 'list') return under;
  return {
    ...under,
    items: key === 'allow' ? [...under.items, ...over.items] : mergeById(under.items, over.items),
  };
}

function mergeById(shared: Tree[], local: Tree[]): Tree[] {
  const items = [...shared];
  const unmatched = new Map(shared.map((entry, index) => [idOf(entry), index]));
  unmatched.delete(undefined);
  for (const entry of local) {
    const index = unmatched.get(idOf(entry)) ?? items.length;
    const twin = items[index];
    items[index] = twin?.kind === 'map' && entry.kind === 'map' ? mergeMaps(twin, entry) : entry;
    unmatched.delete(idOf(entry));
  }
  return items;
}

function checkUnique(list: List, kind: string, report: Report): void {
  const seen = new Map<string, { id: string; at: string }>();
  for (const entry of list.items) {
    const id = idOf(entry);
    if (!id) continue;
    const { place } = child(entry, 'id') ?? entry;
    const first = seen.get(fold(id));
    if (!first) seen.set(fold(id), { id, at: where(place) });
    else if (first.id === id)
      report.error(place, `Duplicate ${kind} id ${quote(id)}, first used at ${first.at}. Rename one.`);
    else
      report.error(
        place,
        `The ${kind} id ${quote(id)} differs only in letter case from ${quote(first.id)} at ${first.at}. Rename one.`,
      );
  }
}

/** Local settings for a shared mission outlive it, as on a switch of branch. */
function withoutOrphans(missions: List, report: Report): List {
  const items = missions.items.filter((entry) => {
    const id = idOf(entry);
    if (!id || entry.kind !== 'map' || entry.place.file === 'shared') return true;
    // With an unknown key the brief may be misspelt, which the schema reports.
    if ([...entry.fields.keys()].some((key) => key === 'brief' || !Object.hasOwn(missionShape, key)))
      return true;
    report.notice(
      entry.place,
      `Mission ${quote(id)} has no brief and is not in the shared file, so it is left out.`,
    );
    return false;
  });
  return { ...missions, items };
}
