import type { FleetSession } from '../core/engine/session.ts';
import { isUnderWay, type MissionView } from '../core/engine/snapshot.ts';
import { inert, type Output } from './output.ts';
import { milestone, missionTable, remarks, requestLines } from './table.ts';

const FRAME_MS = 200;

/** Shows missions as they go: a live table on a terminal, and plain lines elsewhere. Returns how to stop. */
export async function showProgress(
  output: Output,
  session: FleetSession,
  shown: () => MissionView[],
): Promise<() => void> {
  if (!output.stream.isTTY || process.env.TERM === 'dumb') return printChanges(output, session, shown);

  const { createLogUpdate } = await import('log-update');
  const draw = createLogUpdate(output.stream, { showCursor: true });
  const frames = setInterval(() => {
    const missions = shown();
    const notes = [
      ...missions.flatMap((it) => remarks(output, it)),
      ...(session.snapshot.fault ? [inert(session.snapshot.fault)] : []),
    ];
    draw([...fitted(output, missions, output.stream.rows - notes.length - 2), ...notes].join('\n'));
  }, FRAME_MS);
  return () => {
    clearInterval(frames);
    draw.clear();
  };
}

/** With too few rows for all, those at work come first. */
function fitted(output: Output, missions: MissionView[], rows: number): string[] {
  const table = (some: MissionView[]): string[] => missionTable(output, some, { isRedrawn: true });
  if (missions.length <= rows || !(rows > 1)) return table(missions);
  const urgency = (it: MissionView): number =>
    it.runningSince ? 0 : it.state === 'failed' ? 1 : isUnderWay(it) ? 2 : 3;
  const first = missions.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, rows - 1);
  return [...table(first), output.paint('dim', `and ${missions.length - first.length} more`)];
}

function printChanges(output: Output, session: FleetSession, shown: () => MissionView[]): () => void {
  const printed = new Map<string | undefined, string>();
  const printIfNew = (key: string | undefined, text = ''): void => {
    if (text && printed.get(key) !== text) output.line(inert(text));
    printed.set(key, text);
  };
  const print = (): void => {
    for (const mission of shown())
      printIfNew(mission.id, [milestone(mission), ...requestLines(mission)].join('\n'));
    printIfNew(undefined, session.snapshot.fault);
  };
  print();
  return session.onSnapshot(print);
}
