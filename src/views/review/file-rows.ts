import { posix } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import type { ChangedFile } from '../../core/review/changes.ts';
import type { FleetMission } from '../fleets.ts';
import { OFFERED } from '../present/mission-actions.ts';
import { joinFacts, WARNING } from '../present/mission-look.ts';
import type { Row } from '../sidebar/rows.ts';
import { filesOf } from './diffs.ts';
import { storedUri } from './documents.ts';

/** The changed files under a mission. git is asked only while the row is unfolded. */
export function fileRows(owner: FleetMission): Row['lazy'] {
  const { fleet, mission } = owner;
  const { id, state, phase, base, tip, activity, conflicts } = mission;
  if (!OFFERED.review(mission)) return undefined;
  const own = (row: Row): Row => ({
    ...row,
    key: `${fleet.folder}\n${id}\n${row.key}`,
    folder: fleet.folder,
    id,
  });
  const load = async (): Promise<Row[]> => {
    const files = await filesOf(owner);
    return files.length > 0 ? files.map((file) => fileRow(owner, file)) : [remark('No changes')];
  };
  return {
    version: JSON.stringify([state, phase, base, tip, activity, conflicts, fleet.reviews?.edition]),
    load: async () => (await load().catch((error: unknown) => [remark(messageOf(error))])).map(own),
  };
}

function fileRow(owner: FleetMission, { path, oldPath, status, lines }: ChangedFile): Row {
  const { dir, base } = posix.parse(path);
  const counts = lines && [lines.added && `+${lines.added}`, lines.removed && `−${lines.removed}`];
  const conflicts = owner.mission.conflicts?.includes(path);
  return {
    key: `file ${path}`,
    path,
    label: base,
    description: joinFacts(conflicts && 'Conflict', counts?.filter(Boolean).join(' '), dir),
    tooltip: status === 'renamed' ? `${oldPath} → ${path}` : path,
    resource: storedUri(owner, { path, status }),
    ...(conflicts && { icon: 'warning', color: WARNING }),
    command: { command: 'fleet.review', title: 'Review' },
  };
}

function remark(text: string): Row {
  return { key: 'remark', label: '', description: text, tooltip: text };
}
