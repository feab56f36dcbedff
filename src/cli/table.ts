import { quote } from 'shell-quote';
import { countTokens } from '../core/adapter/usage.ts';
import {
  timeSpent,
  type FleetSnapshot,
  type MissionState,
  type MissionView,
  type PullRequestView,
} from '../core/engine/snapshot.ts';
import { describeRequest, firstLine, formatDuration, formatTokens } from '../core/format.ts';
import type { Colour, Output } from './output.ts';

const COLOURS: Partial<Record<MissionState, Colour>> = {
  idle: 'dim',
  running: 'cyan',
  'needs-input': 'yellow',
  failed: 'red',
  done: 'green',
  merged: 'green',
};

/** What `--json` prints. */
export function fleetDocument({ missions, ships }: FleetSnapshot): object {
  return { missions, ships };
}

export function describeFleet(output: Output, { missions, ships, fault }: FleetSnapshot): string[] {
  const troubles = [...ships.map(({ id, problem }) => problem && `${id}: ${problem}`), fault];
  return [
    ...(missions.length > 0
      ? missionTable(output, missions)
      : ['No missions yet. Start one: fleet new "what to do"']),
    ...missions.flatMap((mission) => remarks(output, mission)),
    ...troubles.flatMap((trouble) => (trouble ? output.paint('red', trouble) : [])),
  ];
}

/** One line for each mission, cut to the terminal's width. A reason stays whole, unless the table `isRedrawn`. */
export function missionTable(
  output: Output,
  missions: readonly MissionView[],
  { isRedrawn = false } = {},
): string[] {
  const width = output.stream.columns || Infinity;
  const rows = missions.map((mission) => [
    mission.id,
    mission.state,
    mission.ship ?? '',
    elapsed(mission),
    tokens(mission),
  ]);
  const widths = rows.reduce(
    (most, row) => row.map((cell, column) => Math.max(cell.length, most[column] ?? 0)),
    [0],
  );
  const room = Math.max(10, width - widths.reduce((sum, it) => sum + it + 2, 1));
  return missions.map((mission, index) => {
    const colours = ['bold', COLOURS[mission.state], undefined, 'dim', 'dim'] as const;
    const cells = (rows[index] ?? []).flatMap((cell, column) =>
      widths[column] ? output.paint(colours[column], cell.padEnd(widths[column])) : [],
    );
    const full = detail(mission);
    const isWhole = !isRedrawn && mission.reason && full.includes(mission.reason);
    return [...cells, output.paint(undefined, firstLine(full, isWhole ? Infinity : room))]
      .join('  ')
      .trimEnd();
  });
}

/** A line for a log, which changes only when the mission's state does. */
export function milestone(mission: MissionView): string {
  const { id, state, phase, ship } = mission;
  return state === 'running'
    ? `${id}: ${phase} on ${ship}`
    : `${id}: ${state}: ${firstLine(detail(mission), Infinity)}`;
}

/** What the user should know or do about a mission, beyond its line in the table. */
export function remarks(output: Output, mission: MissionView): string[] {
  const { id, warnings = [], refusals = [] } = mission;
  return [
    ...requestLines(mission),
    ...warnings.map((warning) => `${id}: ${warning}`),
    ...refusals.map((refusal) => `${id} was refused: ${refusal}`),
  ].map((line) => output.paint('yellow', line));
}

/** Only the oldest request, since that is the one that `approve` and `deny` answer. */
export function requestLines({ id, requests }: MissionView): string[] {
  const { request, id: requestId } = requests?.[0] ?? {};
  if (!request) return [];
  const name = `${quote([id])} -r ${requestId}`;
  if (request.kind === 'approval') {
    const always = request.command ? ' [--always]' : '';
    return [
      `${id} asks: ${describeRequest(request)}`,
      `  fleet approve ${name}${always}  |  fleet deny ${name} [reason]`,
    ];
  }
  return [
    ...request.questions.map(
      ({ text, options }) => `${id} asks: ${text} ${options.map(({ label }) => `[${label}]`).join(' ')}`,
    ),
    `  fleet approve ${name}${' "<answer>"'.repeat(request.questions.length)}  |  fleet deny ${name}`,
  ];
}

function detail(mission: MissionView): string {
  const { state, phase, reason, activity, brief, branch, verified, summary, landing, target } = mission;
  switch (state) {
    case 'idle':
      return reason ?? firstLine(brief);
    case 'running':
      return phase === 'manual'
        ? 'Taken over in a terminal'
        : phase === 'stopping'
          ? 'Stopping'
          : (activity ?? phase ?? '');
    case 'needs-input':
      return 'Waits for you';
    case 'merged':
      return `In ${target}`;
    case 'done':
      if (landing === 'blocked') return `Not merged. ${reason}`;
      if (landing)
        return reason ?? (landing === 'verifying' ? `Verifying on ${target}` : 'In the merge queue');
      if (mission.pullRequest) return describePullRequest(mission.pullRequest);
      return `${branch} (${verified ? 'verified' : 'unverified'}) ${firstLine(summary ?? '')}`;
    default:
      return reason ?? branch ?? 'It had not started';
  }
}

function describePullRequest({ url, state, checks, feedback }: PullRequestView): string {
  const facts = [state, checks && `checks ${checks}`, feedback && `${feedback} for "fleet feedback"`];
  return `${url} (${facts.filter(Boolean).join(', ')})`;
}

function elapsed(mission: MissionView): string {
  const ms = timeSpent(mission);
  return ms > 0 ? formatDuration(ms) : '';
}

function tokens({ usage }: MissionView): string {
  const count = countTokens(usage);
  return count > 0 ? `${formatTokens(count)} tokens` : '';
}
