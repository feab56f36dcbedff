import type { Clash, MissionRecord } from '../state/records.ts';
import { mergeTree } from './combine.ts';

/** With hundreds of missions on one file, the latest few are warning enough. */
const MOST_RIVALS = 10;

/** Which of the other finished missions would conflict with this one. */
export async function findClashes(
  checkout: string,
  { work, raceOf }: MissionRecord,
  others: readonly MissionRecord[],
): Promise<Clash[]> {
  const files = new Set(work.files);
  const rivals = others.filter(
    (other) => !raceOf && !other.raceOf && other.work.files?.some((file) => files.has(file)),
  );
  const clashes: Clash[] = [];
  for (const {
    mission,
    work: { tip },
  } of rivals.slice(-MOST_RIVALS)) {
    if (!tip || !work.tip) continue;
    const { conflicts } = await mergeTree(checkout, work.tip, tip).catch(() => ({ conflicts: [] }));
    if (conflicts.length > 0) clashes.push({ id: mission.id, tip, files: conflicts.slice(0, 20) });
  }
  return clashes;
}
