import { UsageError } from '../errors.ts';
import { fold, tidy } from './fields.ts';
import { CONFIG_NAMES, formatProblem } from './files.ts';
import { quote, Report } from './report.ts';
import { changeConfig } from './save.ts';
import type { Written } from './schema.ts';
import { setKey } from './set-key.ts';
import { slugFor } from './slug.ts';
import { appendItem, removeItem, type Item } from './splice.ts';
import type { Config, ConfigFile, ConfigTexts, Mission, ParsedConfig, Problem, Ship } from './types.ts';
import { validate } from './validate.ts';

/** `agent` is written as given: check it first, with `resolveAgent`. */
export type MissionDraft = Pick<Mission, 'brief'> &
  Partial<Pick<Mission, 'id' | 'agent' | 'model' | 'depends' | 'permissions' | 'images'>>;

export type ShipDraft = Pick<Ship, 'id'> & Partial<Omit<Ship, 'custom_adapter'>>;

interface Current {
  written: Written;
  entries: ParsedConfig['entries'];
}

const LOCAL_HEADER = '# Your own settings and missions, laid over config.yml. Git ignores this file.\n';

/** Gives the new mission's id. */
export async function addLocalMission(
  folder: string,
  draft: MissionDraft,
  takenIds: Iterable<string>,
): Promise<string> {
  const { brief, agent, model, depends, permissions, images } = draft;
  let id = '';
  await addLocal(folder, 'missions', ({ entries }) => {
    const taken = new Set([...takenIds, ...idsOf(entries, 'mission')].map(fold));
    id = draft.id === undefined ? slugFor(brief, taken) : tidy(draft.id);
    if (taken.has(fold(id)))
      throw new UsageError(`There is already a mission ${quote(id)}. Choose another id.`);
    return withoutBlanks({ id, agent, model, depends, permissions, images, brief });
  });
  return id;
}

export async function addLocalAllow(folder: string, pattern: string): Promise<void> {
  await addLocal(folder, 'allow', ({ written }) =>
    written.allow.includes(pattern.trim()) ? undefined : pattern,
  );
}

export async function addLocalShip(
  folder: string,
  { id, ...settings }: ShipDraft,
  { onLimit }: { onLimit?: Config['policy']['on_limit'] } = {},
): Promise<void> {
  await changeConfig(folder, (texts) => {
    const { entries, written } = inspect(texts);
    if (idsOf(entries, 'ship').map(fold).includes(fold(id))) {
      throw new UsageError(`There is already a ship ${quote(id)}. Choose another id.`);
    }
    const added = appendLocal(texts, 'ships', withoutBlanks({ id, ...settings }));
    if (!onLimit || onLimit === written.policy.on_limit) return { local: added };

    const local = setKey(added, 'policy', 'on_limit', onLimit);
    const cannot = `Cannot set policy.on_limit in ${CONFIG_NAMES.local}. Set it to ${onLimit} by hand, and try again.`;
    if (inspect({ ...texts, local }, () => cannot).written.policy.on_limit !== onLimit)
      throw new UsageError(cannot);
    return { local };
  });
}

/** Adds missions to the shared file's text, or to the local one's where only that has what they need. */
export function withMissions(
  texts: ConfigTexts,
  missions: readonly Pick<Mission, 'id' | 'brief' | 'depends'>[],
  takenIds: readonly string[] = [],
): { file: ConfigFile; text: string } {
  const { entries } = inspect(texts);
  const listed = idsOf(entries, 'mission');
  const taken = new Set([...takenIds, ...listed].map(fold));
  const repeat = missions.find(({ id }) => taken.has(fold(tidy(id))));
  if (repeat) throw new UsageError(`There is already a mission ${quote(repeat.id)}. Choose another id.`);

  const addTo = (file: ConfigFile): string =>
    missions.reduce(
      (text, { id, depends, brief }) =>
        append(file, text, 'missions', { value: withoutBlanks({ id, depends, brief }) }),
      texts[file] ?? LOCAL_HEADER,
    );
  const local = addTo('local');
  const { written } = inspect({ ...texts, local }, ({ message }) => message);
  const shared = new Set(idsOf(entries, 'mission', 'shared'));
  const needs = written.missions.filter(({ id }) => !listed.includes(id)).flatMap(({ depends }) => depends);
  const isPersonal = texts.shared === undefined || needs.some((id) => listed.includes(id) && !shared.has(id));
  return isPersonal ? { file: 'local', text: local } : { file: 'shared', text: addTo('shared') };
}

/** Throws if the new texts have an error. */
export function addedMissionIds(before: ConfigTexts, after: ConfigTexts): string[] {
  const known = new Set(idsOf(inspect(before).entries, 'mission'));
  return idsOf(inspect(after, formatProblem).entries, 'mission').filter((id) => !known.has(id));
}

/** What the files say. It throws their first error. */
export function checkConfig(texts: ConfigTexts): Written {
  return inspect(texts).written;
}

export async function moveMissionToShared(folder: string, id: string): Promise<void> {
  await changeConfig(folder, (texts) => {
    const current = inspect(texts);
    const cannot = `Cannot move ${quote(id)} to ${CONFIG_NAMES.shared}.`;
    const index = idsOf(current.entries, 'mission', 'local').indexOf(id);
    if (idsOf(current.entries, 'mission', 'shared').includes(id))
      throw new UsageError(`${cannot} It is there already.`);
    if (index < 0) throw new UsageError(`${cannot} ${CONFIG_NAMES.local} has no such mission.`);
    const need = localNeed(current, id);
    if (need)
      throw new UsageError(
        `${cannot} It needs ${quote(need)}, which is only in the local file. Move that first.`,
      );

    const removed = removeItem(texts.local ?? '', 'missions', index);
    if (!removed)
      throw new UsageError(`${cannot} It is tied to other entries by an anchor. Move it by hand.`);
    const shared = append('shared', texts.shared ?? '', 'missions', removed.item);
    inspect({ shared, local: removed.text }, ({ message }) => `${cannot} ${message}`);
    return { shared, local: removed.text };
  });
}

async function addLocal(folder: string, key: string, create: (current: Current) => unknown): Promise<void> {
  await changeConfig(folder, (texts) => {
    const value = create(inspect(texts));
    return value === undefined ? {} : { local: appendLocal(texts, key, value) };
  });
}

function appendLocal(texts: ConfigTexts, key: string, value: unknown): string {
  const local = append('local', texts.local ?? LOCAL_HEADER, key, { value });
  inspect({ ...texts, local }, ({ message }) => message);
  return local;
}

function append(file: ConfigFile, text: string, key: string, item: Item): string {
  const edited = appendItem(text, key, item);
  if (edited) return edited;
  throw new UsageError(
    `Cannot add to "${key}" in ${CONFIG_NAMES[file]}. It must be a plain list, not an alias, with room under the size limit.`,
  );
}

function inspect(
  texts: ConfigTexts,
  explain = (problem: Problem) => `Fix the config first. ${formatProblem(problem)}`,
): Current {
  const report = new Report();
  const { entries, valid } = validate(texts, report);
  if (valid && !report.failed) return { written: valid.written, entries };
  throw new UsageError(report.problems.filter(({ severity }) => severity === 'error').map(explain)[0]);
}

function idsOf(entries: Current['entries'], kind: 'ship' | 'mission', file?: ConfigFile): string[] {
  return entries.filter((entry) => entry.kind === kind && (!file || entry.file === file)).map(({ id }) => id);
}

/** A mission or ship that `id` names and that teammates do not have. */
function localNeed({ written, entries }: Current, id: string): string | undefined {
  const { depends = [], agent = '' } = written.missions.find((mission) => mission.id === id) ?? {};
  const ship = written.ships.find(
    (ship) => fold(ship.id) === fold(agent) && fold(ship.adapter ?? '') !== fold(agent),
  );
  if (ship && !idsOf(entries, 'ship', 'shared').includes(ship.id)) return ship.id;
  const shared = new Set(idsOf(entries, 'mission', 'shared'));
  return depends.find((dependency) => !shared.has(dependency));
}

function withoutBlanks(entry: object): object {
  const isBlank = (value: unknown): boolean =>
    value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
  return Object.fromEntries(Object.entries(entry).filter(([, value]) => !isBlank(value)));
}
