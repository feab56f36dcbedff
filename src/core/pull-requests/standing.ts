import { shortHash } from '../files.ts';
import { isActive, isMerging, targetOf, type MissionRecord, type Origin } from '../state/records.ts';
import { trackingRef } from './remote.ts';

type Records = ReadonlyMap<string, MissionRecord>;

/** Where a mission stands among the pull requests. */
export interface Standing {
  /** Changes when the mission is to be offered again: it has run, or a prerequisite has moved on. */
  situation: string;
  /** Whether it has yet to be offered in this situation. */
  isDue: boolean;
  /** Whether it would be due, had the user not stopped its push. */
  isWithdrawn: boolean;
  /** Why it cannot be offered yet. It is `blocked` if that takes the user. */
  obstacle?: { reason: string; blocked: boolean };
  stacksOn?: string;
  merged: MissionRecord[];
}

/** Works out standings for one moment. `isListed` says whether a record is of its mission's present brief. */
export function standings(
  records: Records,
  isListed: (record: MissionRecord) => boolean,
): (record: MissionRecord) => Standing {
  const known = new Map<MissionRecord, Standing>();

  function standingOf(record: MissionRecord): Standing {
    const cached = known.get(record);
    if (cached) return cached;
    const { state, landing, adHoc, publication, key, changedAt } = record;
    const prerequisites = prerequisitesOf(record, records);
    const merged = prerequisites.filter((it) => it.state === 'merged');
    const unmerged = prerequisites.filter((it) => it.state !== 'merged');
    const stacksOn = unmerged.at(-1)?.work.branch;
    const situation = shortHash(JSON.stringify([key, changedAt, stacksOn, merged.length]));
    const isWanted = landing ?? publication?.pullRequest ?? (!adHoc && hasChange(record) && isListed(record));
    const isOwed = state === 'done' && Boolean(isWanted) && publication?.situation !== situation;
    const isWithdrawn = isOwed && publication?.withdrawn === changedAt && !isMerging(record);
    const standing: Standing = { situation, isDue: isOwed && !isWithdrawn, isWithdrawn, stacksOn, merged };
    // Noted first, since definitions from different versions of the config can form a cycle.
    known.set(record, standing);
    if (state === 'done' && isWanted) standing.obstacle = flawOf(record, records) ?? waitFor(unmerged);
    return standing;
  }

  /** A branch holds its prerequisites' commits, so it is not pushed before they are. */
  function waitFor(unmerged: MissionRecord[]): Standing['obstacle'] {
    for (const it of unmerged) {
      const { isDue, obstacle } = standingOf(it);
      const { pullRequest, pushed } = it.publication ?? {};
      if (pullRequest?.state === 'open' && !isDue && pushed?.commit === it.work.tip) continue;
      const isComing = isDue ? !obstacle?.blocked : isActive(it);
      return { reason: `Waits for the pull request of ${it.mission.id}`, blocked: !isComing };
    }
    return undefined;
  }

  return standingOf;
}

/**
 * What a run builds on. The user's own target branch is not moved by a merge on GitHub, so a mission that
 * needs such a merge, or is brought up to date for one, takes the remote's target instead.
 */
export function originFor(record: MissionRecord, records: Records): Origin {
  const { origin, errand, mission, work } = record;
  const target = targetOf(record);
  if (!target || mission.branch === target) return origin;
  const prerequisites = prerequisitesOf(record, records);
  const merged = prerequisites.filter(({ state }) => state === 'merged');
  const remote = [...(errand ? [record] : []), ...merged].find((it) => it.publication?.remote)?.publication
    ?.remote;
  // The target lacks the work that it stacks on.
  if (errand && work.base && merged.length < prerequisites.length) return { commit: work.base };
  return remote ? { commit: trackingRef(remote, target) } : origin;
}

/** Those with the same target. One that changed nothing has no pull request, so its own stand in for it. */
function prerequisitesOf(record: MissionRecord, records: Records): MissionRecord[] {
  const ids = new Set(record.mission.depends);
  const found: MissionRecord[] = [];
  for (const id of ids) {
    const it = records.get(id);
    if (!it || targetOf(it) !== targetOf(record)) continue;
    if (hasChange(it) || it.publication?.pullRequest) found.push(it);
    else for (const further of it.mission.depends) ids.add(further);
  }
  return found;
}

function hasChange({ work }: MissionRecord): boolean {
  return work.files?.length !== 0;
}

function flawOf(record: MissionRecord, records: Records): Standing['obstacle'] {
  const discarded = Object.keys(record.work.builtOn ?? {}).find((id) => !records.has(id));
  const reason = !targetOf(record)
    ? 'It was started from a detached HEAD, so it has no target. Set merge.target_branch, and resume it.'
    : discarded &&
      `Its branch holds the work of ${discarded}, which has been discarded. Undo that, or discard this one too.`;
  return reason ? { reason, blocked: true } : undefined;
}
