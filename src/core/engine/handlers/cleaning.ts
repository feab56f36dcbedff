import type { Cleaning, DiskItem, Find } from '../../clean/items.ts';
import { findBranches, findCache, findLogs } from '../../clean/records.ts';
import { sizeOf } from '../../clean/size.ts';
import { findStrays, findWorktrees } from '../../clean/worktrees.ts';
import { messageOf, UsageError } from '../../errors.ts';
import type { Handler, EngineParts } from '../handler.ts';

/** Branches come after worktrees, since removing a worktree may free its branch. */
const FINDERS = [findWorktrees, findStrays, findBranches, findLogs, findCache];

export const surveyDisk: Handler<'surveyDisk'> = async (engine) => {
  const items: DiskItem[] = [];
  for (const find of await findAll(engine)) items.push(await measure(find));
  return items;
};

export const clean: Handler<'clean'> = async (engine, { paths }) => {
  const known = paths ? (await findAll(engine)).map(({ path }) => path) : [];
  const unknown = paths?.find((path) => !known.includes(path));
  if (unknown !== undefined)
    throw new UsageError(`${unknown} is nothing that Fleet cleans. "fleet clean --dry-run" lists what is.`);

  const cleaning: Cleaning = { removed: [], kept: [] };
  const isChosen = ({ path, goes }: Find): boolean => (paths ? paths.includes(path) : goes === 'by-default');
  for (const finder of FINDERS) {
    for (const find of (await finder(engine)).filter(isChosen)) {
      const item = await measure(find);
      const reason = find.goes === 'never' ? find.reason : await find.remove?.().catch(messageOf);
      if (reason) cleaning.kept.push({ ...item, goes: 'never', reason });
      else cleaning.removed.push({ ...item, reason: undefined });
    }
  }
  return cleaning;
};

async function findAll(engine: EngineParts): Promise<Find[]> {
  return (await Promise.all(FINDERS.map((finder) => finder(engine)))).flat();
}

async function measure({ path, kind, mission, goes, reason }: Find): Promise<DiskItem> {
  return { path, kind, mission, goes, reason, bytes: kind === 'branch' ? 0 : await sizeOf(path) };
}
