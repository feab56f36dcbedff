import { rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { EngineContext } from '../engine/context.ts';
import { git } from '../git/git.ts';
import { branchTip, isAncestor, whereCheckedOut } from '../git/refs.ts';
import { targetOf, type MissionRecord } from '../state/records.ts';
import { reviewPath, transcriptPath } from '../state/transcript.ts';
import { unless, type Find } from './items.ts';
import { childrenOf } from './size.ts';

const LOG_DAYS = 7;

export async function findLogs({ location, journal }: EngineContext): Promise<Find[]> {
  const { missions, discarded } = journal.state;
  const owners = new Map(
    [...discarded.values(), ...missions.values()].map((record) => [
      transcriptPath(location, record.key),
      record,
    ]),
  );
  const paths = await childrenOf(dirname(transcriptPath(location, '')));
  return Promise.all(
    paths.map(async (path): Promise<Find> => {
      const owner = owners.get(path);
      const mission = owner?.mission.id;
      const remove = async (): Promise<void> => {
        for (const file of [path, reviewPath(path)]) await rm(file, { force: true });
      };
      const log = { path, kind: 'log', mission, remove } as const;
      if (mission && missions.get(mission) === owner && owner?.state !== 'merged')
        return { ...log, ...unless(`${mission} is not merged or discarded`) };
      const isOld = Date.now() - (await stat(path)).mtimeMs > LOG_DAYS * 24 * 3_600_000;
      return isOld
        ? { ...log, goes: 'by-default' }
        : { ...log, goes: 'if-named', reason: `it is under ${LOG_DAYS} days old` };
    }),
  );
}

/** The list of the trees that have passed verify. */
export async function findCache({ location }: EngineContext): Promise<Find[]> {
  const path = join(location.stateDir, 'passes');
  const files = await childrenOf(path);
  const remove = async (): Promise<void> => {
    // The folder stays, since a runner may be about to write to it.
    for (const file of files) await rm(file, { force: true });
  };
  return files.length > 0 ? [{ path, kind: 'cache', goes: 'by-default', remove }] : [];
}

/** The branches that Fleet made for missions that are merged. */
export async function findBranches({ location: { checkout }, journal }: EngineContext): Promise<Find[]> {
  const records = [...journal.state.missions.values()];
  const inUse = new Set(records.filter(({ state }) => state !== 'merged').map(({ work }) => work.branch));
  const found: Find[] = [];
  for (const record of records) {
    const { branch, ownsBranch } = record.work;
    const tip = branch && ownsBranch && !inUse.has(branch) && (await branchTip(checkout, branch));
    if (!tip) continue;
    const path = `refs/heads/${branch}`;
    const holder = await whereCheckedOut(checkout, branch);
    const reason = holder
      ? `it is checked out in ${holder}`
      : !(await hasLanded(checkout, record, tip))
        ? `it has work that is not in ${targetOf(record)}`
        : undefined;
    const remove = async (): Promise<void> => void (await git(checkout, ['update-ref', '-d', path, tip]));
    found.push({ path, kind: 'branch', mission: record.mission.id, ...unless(reason), remove });
  }
  return found;
}

/** A squashed branch is no ancestor of its target, so there the commit that it became stands for it. */
async function hasLanded(checkout: string, record: MissionRecord, tip: string): Promise<boolean> {
  const landed = (tip === record.work.tip && record.mergeCommit) || tip;
  return isAncestor(checkout, landed, `refs/heads/${targetOf(record)}`);
}
