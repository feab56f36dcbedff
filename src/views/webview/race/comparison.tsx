import type { ComponentChildren, VNode } from 'preact';
import type { MissionView } from '../../../core/engine/snapshot.ts';
import { firstLine } from '../../../core/format.ts';
import type { RaceEntry } from '../../panels/race-protocol.ts';
import { isLive } from '../../present/mission-actions.ts';
import {
  describeUsage,
  elapsedOf,
  ERROR,
  type Look,
  lookOf,
  statusOf,
  SUCCESS,
  tokensOf,
} from '../../present/mission-look.ts';
import { Icon } from '../controls.tsx';
import { useClock } from '../use-clock.ts';

type Cell = (entry: RaceEntry) => ComponentChildren;

const MOST_FILES = 100;

/** A column for each entry, and a row for each measure and each file that any of them changed. */
export function Comparison({ entries, actions }: { entries: RaceEntry[]; actions: Cell }): VNode {
  const now = useClock(entries.some(({ mission }) => mission.runningSince !== undefined));
  const paths = [
    ...new Set(entries.flatMap(({ changes }) => changes?.files.map(({ path }) => path) ?? [])),
  ].sort();
  const row = (label: string, cell: Cell): VNode => (
    <tr key={label}>
      <th scope="row">{label}</th>
      {entries.map((entry) => (
        <td key={entry.mission.id}>{cell(entry) || <span class="hint">–</span>}</td>
      ))}
    </tr>
  );

  return (
    <table style={{ minWidth: `${90 + 135 * entries.length}px` }}>
      <thead>
        <tr>
          <td />
          {entries.map((entry) => (
            <th key={entry.mission.id} scope="col">
              <h2 class="clip">{entry.mission.ship ?? entry.mission.id}</h2>
              {actions(entry)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {row('State', ({ mission }) => labelled({ ...lookOf(mission), label: statusOf(mission) }))}
        {row('Verify', ({ mission }) => verdictOf(mission))}
        {row('Changes', ({ changes }) => changes && lineCounts(changes, changes.files.length))}
        {row(
          'Tokens',
          ({ mission: { usage } }) =>
            tokensOf(usage) && (
              <>
                {tokensOf(usage)}
                <div class="hint">{describeUsage(usage)}</div>
              </>
            ),
        )}
        {row('Time', ({ mission }) => elapsedOf(mission, now))}
        {row('Summary', ({ mission }) => firstLine(mission.summary?.replace(/\s+/g, ' ') ?? '', 400))}
      </tbody>
      <tbody class="files">
        {paths.slice(0, MOST_FILES).map((path) =>
          row(path, ({ changes }) => {
            const file = changes?.files.find((it) => it.path === path);
            return file && lineCounts(file);
          }),
        )}
      </tbody>
      {paths.length > MOST_FILES && (
        <caption class="hint">Review shows {paths.length - MOST_FILES} more files.</caption>
      )}
    </table>
  );
}

function verdictOf(mission: MissionView): ComponentChildren {
  if (mission.phase === 'verify') return labelled(lookOf(mission));
  if (isLive(mission) || mission.state === 'stopped') return undefined;
  if (mission.state === 'failed') return labelled({ label: 'Not passed', icon: 'close', color: ERROR });
  return mission.verified
    ? labelled({ label: 'Passed', icon: 'check', color: SUCCESS })
    : 'No verify command';
}

function labelled({ label, ...icon }: Look): VNode {
  return (
    <div class="notice">
      <Icon {...icon} />
      {label}
    </div>
  );
}

function lineCounts({ added, removed }: { added: number; removed: number }, files?: number): VNode {
  return (
    <span class="row">
      <span class="lines-added">+{added}</span>
      <span class="lines-removed">−{removed}</span>
      {files !== undefined && <span class="hint">in {files === 1 ? '1 file' : `${files} files`}</span>}
    </span>
  );
}
