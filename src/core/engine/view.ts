import { sumUsage } from '../adapter/usage.ts';
import type { Mission } from '../config/types.ts';
import { listSome } from '../format.ts';
import type { LandingOrder } from '../landing/order.ts';
import { workFolder, type FleetLocation } from '../location.ts';
import type { Decision } from '../routing/scheduler.ts';
import type { JobStatus } from '../runner/protocol.ts';
import { isSameBrief } from '../state/brief.ts';
import { isActive, racedMissions, targetOf, type MissionRecord } from '../state/records.ts';
import { transcriptPath } from '../state/transcript.ts';
import type { MissionView } from './snapshot.ts';

export interface ViewSources {
  location: FleetLocation;
  configured: readonly Mission[];
  records: ReadonlyMap<string, MissionRecord>;
  discarded: ReadonlyMap<string, MissionRecord>;
  decisions: ReadonlyMap<string, Decision>;
  /** Why a mission waits in the merge queue. */
  held: LandingOrder['held'];
  /** The missions whose merge is being verified. */
  verifying: readonly string[];
  clashes: ReadonlyMap<string, string[]>;
  withPullRequest: (view: MissionView, record: MissionRecord) => MissionView;
  /** A mission that has left the file stays listed once merged, but only by the engine that saw it happen. */
  openedAt: number;
  statusOf: (id: string) => JobStatus | undefined;
}

/** The config's missions in their order, and then those that have left the file. */
export function viewMissions(sources: ViewSources): MissionView[] {
  const { configured, records, discarded } = sources;
  const listed = new Set(configured.map(({ id }) => id));
  const raced = racedMissions(records);
  return [
    ...configured.map((mission) => {
      const record = records.get(mission.id);
      return record && belongsTo(record, mission)
        ? viewRecord(record, sources)
        : {
            ...viewIdle(mission, raced.has(mission.id), record),
            discarded: (!record && discarded.has(mission.id)) || undefined,
          };
    }),
    ...[...records.values()]
      .filter(
        ({ mission, state, changedAt }) =>
          !listed.has(mission.id) && (state !== 'merged' || changedAt > sources.openedAt),
      )
      .map((record) => viewRecord(record, sources)),
  ];
}

/** A result belongs to the brief that produced it, but work under way is shown to its end. */
function belongsTo(record: MissionRecord, mission: Mission): boolean {
  return isActive(record) || isSameBrief(record.mission, mission);
}

function viewIdle({ id, brief, depends }: Mission, isRaced: boolean, earlier?: MissionRecord): MissionView {
  const branch = earlier?.state !== 'merged' && earlier?.work.branch;
  const warnings = branch
    ? [`Its brief has changed. The next run starts afresh, and sets aside the work on ${branch}.`]
    : undefined;
  const reason = isRaced ? 'It is in a race. Keep one of its entries.' : undefined;
  return { id, brief, depends, state: 'idle', raced: isRaced || undefined, reason, warnings };
}

function viewRecord(record: MissionRecord, sources: ViewSources): MissionView {
  const { location, records, decisions, statusOf } = sources;
  const { mission, state, worktree, run } = record;
  const live = statusOf(mission.id) ?? {};
  const work = live.work ?? record.work;
  const decision = decisions.get(mission.id);
  const requests = run?.stopping ? undefined : nonEmpty(live.requests);
  const usage = sumUsage([record.usage, live.usage]);
  const pending = record.messages.filter(({ id, delivered }) => !delivered && !live.delivered?.includes(id));
  const clashes = sources.clashes.get(mission.id);
  const warnings = [
    ...(live.stalled ? ['It has been silent for longer than stall_threshold_min.'] : []),
    ...(state === 'merged'
      ? []
      : [...(work.warnings ?? []), ...outdatedPrerequisites(work.builtOn, records)]),
    ...(clashes ?? []),
  ];
  const view: MissionView = {
    id: mission.id,
    state: state === 'manual' ? 'running' : requests ? 'needs-input' : state,
    phase: state === 'manual' ? 'manual' : run && (run.stopping ? 'stopping' : (live.phase ?? 'setup')),
    reason:
      decision?.kind === 'place'
        ? 'Ready. It starts with "fleet run", or when a window is open.'
        : (decision?.reason ?? record.reason),
    blocked: decision?.kind === 'blocked' || undefined,
    waitsForQuota: decision?.kind === 'wait' && decision.forQuota ? decision.until : undefined,
    brief: mission.brief,
    depends: mission.depends,
    activity: live.activity,
    ship: record.ship,
    branch: work.branch,
    base: work.base,
    worktree: work.branch && worktree,
    cwd: work.branch && worktree && workFolder(location, worktree),
    workedIn: record.lastWorktree && workFolder(location, record.lastWorktree),
    conversationId: work.conversation?.id,
    summary: work.summary,
    verified: state === 'done' ? work.verified : undefined,
    usage: Object.keys(usage).length > 0 ? usage : undefined,
    elapsedMs: record.elapsedMs,
    runningSince: run?.startedAt,
    steering: live.steering,
    requests,
    pendingMessages: nonEmpty(pending.map(({ text }) => text)),
    refusals: nonEmpty(run ? live.refusals : record.refusals),
    warnings: nonEmpty(warnings),
    clashes,
    transcript: transcriptPath(location, record.key),
    target: targetOf(record),
    tip: work.tip,
    conflicts: work.conflicts,
    raceOf: record.raceOf,
    planner: record.raceOf ? undefined : record.adHoc,
    ...viewLanding(record, sources),
  };
  return sources.withPullRequest(view, record);
}

function viewLanding(
  { state, landing, mission: { id } }: MissionRecord,
  { held, verifying }: ViewSources,
): Partial<MissionView> {
  if (!landing) return {};
  if (state !== 'done') return { landing: 'queued' };
  const { reason = landing.blocked, blocked = reason !== undefined } = held.get(id) ?? {};
  return { landing: blocked ? 'blocked' : verifying.includes(id) ? 'verifying' : 'queued', reason };
}

/** Warnings by mission id, for both sides of each conflict between finished missions. */
export function describeClashes(records: ViewSources['records']): Map<string, string[]> {
  const warnings = new Map<string, Set<string>>();
  const isCurrent = (id: string, tip?: string): boolean =>
    records.get(id)?.state === 'done' && records.get(id)?.work.tip === tip;
  const warn = (id: string, rival: string, files: string[]): void =>
    void warnings.set(
      id,
      (warnings.get(id) ?? new Set<string>()).add(`It conflicts with ${rival} in ${listSome(files)}.`),
    );
  for (const [id, { clashes, raceOf }] of records) {
    for (const rival of isCurrent(id, clashes?.tip) ? (clashes?.found ?? []) : []) {
      if (!isCurrent(rival.id, rival.tip) || (raceOf && raceOf === records.get(rival.id)?.raceOf)) continue;
      warn(id, rival.id, rival.files);
      warn(rival.id, id, rival.files);
    }
  }
  return new Map([...warnings].map(([id, texts]) => [id, [...texts]]));
}

function outdatedPrerequisites(
  builtOn: Record<string, string> = {},
  records: ViewSources['records'],
): string[] {
  return Object.entries(builtOn).flatMap(([id, tip]) => {
    const prerequisite = records.get(id);
    if (prerequisite?.work.tip === tip || (prerequisite?.state === 'merged' && !prerequisite.work.tip))
      return [];
    return `It builds on ${id}, which has been ${prerequisite ? 'revised' : 'discarded'} since.`;
  });
}

function nonEmpty<Item>(items?: Item[]): Item[] | undefined {
  return items?.length ? items : undefined;
}
