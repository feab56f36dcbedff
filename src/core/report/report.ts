import type { TokenUsage } from '../adapter/contract.ts';
import { countTokens, sumUsage } from '../adapter/usage.ts';
import { describeRequest, firstLine, formatClock, formatTokens } from '../format.ts';
import type { JobStatus } from '../runner/protocol.ts';
import { isActive, targetOf, type FleetState, type MissionRecord } from '../state/records.ts';

export interface ReportSources {
  state: Pick<FleetState, 'missions' | 'spending'>;
  statusOf: (id: string) => JobStatus | undefined;
  /** Default: a day ago. */
  since?: number;
}

const DAY_MS = 24 * 3_600_000;

/** What the fleet did since a time, in Markdown. What needs the user is there however old it is. */
export function writeReport({ state, statusOf, since = Date.now() - DAY_MS }: ReportSources): string {
  const all = [...state.missions.values()];
  const recent = all.filter(({ changedAt }) => changedAt >= since);
  const asks = (record: MissionRecord): string[] => needsOf(record, statusOf(record.mission.id));
  const inState = (wanted: MissionRecord['state']): MissionRecord[] =>
    recent.filter((record) => record.state === wanted && asks(record).length === 0);
  const underWay = all.filter((record) => isActive(record) && asks(record).length === 0);
  const runs = state.spending.filter(({ at }) => at >= since);

  const sections = [
    section('Needs you', all, asks),
    section('Failed', inState('failed'), ({ reason = '' }) => [reason]),
    section('Stopped', inState('stopped'), ({ reason = 'Its work is kept.' }) => [reason]),
    section('Done', inState('done'), (record) => [describeDone(record)]),
    section('Merged', inState('merged'), (record) => [
      `into ${targetOf(record)} at ${record.mergeCommit?.slice(0, 8)}. ${firstLine(record.work.summary ?? '', 200)}`,
    ]),
    section('Under way', underWay, ({ state, ship }) => [
      state === 'queued' ? 'queued' : `running on ${ship}`,
    ]),
    section('Changed ships', all, (record) => describeMoves(record, runs)),
    section('Refused', recent, ({ refusals }) => refusals),
    tokenTable(runs),
  ].filter(Boolean);
  const body = sections.length > 0 ? sections : ['Nothing has happened.'];
  return `${[`# Fleet since ${formatClock(since)}`, ...body].join('\n\n')}\n`;
}

function needsOf(
  { state, landing, raceOf, work }: MissionRecord,
  { requests = [] }: JobStatus = {},
): string[] {
  if (state === 'manual') return ['It is taken over in a terminal.'];
  if (landing?.blocked) return [`Not merged. ${landing.blocked}`];
  if (state === 'stopped' && work.conflicts?.length)
    return [`It has conflicts in ${work.conflicts.join(', ')}.`];
  if (state === 'done' && raceOf) return [`It has finished the race of ${raceOf}. Keep one entry.`];
  return requests.map(({ request }) => `It asks: ${describeRequest(request)}`);
}

function describeDone({ ship, work: { branch, verified, summary = '' } }: MissionRecord): string {
  return `${branch}, by ${ship}, ${verified ? 'verified' : 'unverified'}. ${firstLine(summary, 200)}`;
}

function describeMoves({ mission, ship }: MissionRecord, runs: FleetState['spending']): string[] {
  const ended = runs.filter((run) => run.mission === mission.id).map((run) => run.ship);
  const ships = [...ended, ship].filter((each, index, all) => each && each !== all[index - 1]);
  return ships.length > 1 ? [ships.join(', then ')] : [];
}

function section(
  title: string,
  records: MissionRecord[],
  describe: (record: MissionRecord) => string[],
): string {
  const lines = records.flatMap((record) =>
    describe(record).map((text) => `- **${escape(record.mission.id)}**: ${escape(text)}`),
  );
  return lines.length > 0 ? [`## ${title}`, '', ...lines].join('\n') : '';
}

function tokenTable(spending: FleetState['spending']): string {
  const byShip = new Map<string, TokenUsage>();
  for (const { ship, usage } of spending) byShip.set(ship, sumUsage([byShip.get(ship), usage]));
  const rows = [...byShip].map(([ship, usage]) => {
    const tokens = countTokens(usage) > 0 ? formatTokens(countTokens(usage)) : 'unknown';
    return `| ${escape(ship)} | ${tokens} | ${usage.costUsd === undefined ? 'unknown' : `$${usage.costUsd.toFixed(2)}`} |`;
  });
  const head = ['## Tokens', '', '| Ship | Tokens | Reported cost |', '| --- | ---: | ---: |'];
  return rows.length > 0 ? [...head, ...rows].join('\n') : '';
}

/** Keeps any text on its line, and from becoming a link, an image or HTML. */
function escape(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .replace(/[\\`*_[\]<>|~&$]|:(?=\/\/)|(?<=www)\./gi, '\\$&');
}
