import { addedMissionIds, checkConfig, withMissions } from '../config/edit.ts';
import { CONFIG_NAMES, readConfigTexts } from '../config/files.ts';
import { changeConfig } from '../config/save.ts';
import type { ConfigFile } from '../config/types.ts';
import type { FleetSession } from '../engine/session.ts';
import { isUnderWay, type MissionView } from '../engine/snapshot.ts';
import { FleetError, UsageError } from '../errors.ts';
import { untilAborted } from '../waiting.ts';
import { correction, planningBrief, readAnswer, type PlannedMission } from './answer.ts';
import { ownPlanning } from './ownership.ts';

export { templates, type Template } from './templates.ts';

export interface Plan {
  missions: PlannedMission[];
  /** The shared file, unless there is none or the plan builds on a local mission. */
  file: ConfigFile;
  /** That file's text without the missions, and with them. */
  before: string;
  after: string;
}

export interface PlanRequest {
  goal: string;
  /** A ship's id or an adapter's name. Default: the router chooses. */
  agent?: string;
  signal?: AbortSignal;
  /** Names the mission in which the planner works, for showing its progress. */
  onStarted?: (missionId: string) => void;
}

const ATTEMPTS = 3;

/** Has an agent turn a goal into missions, and writes nothing. The session must be one that schedules. */
export async function makePlan(session: FleetSession, request: PlanRequest): Promise<Plan> {
  const lock = await ownPlanning(session.location);
  return consultPlanner(session, request).finally(() => lock.release());
}

async function consultPlanner(session: FleetSession, request: PlanRequest): Promise<Plan> {
  const { goal, agent, signal = new AbortController().signal, onStarted } = request;
  const { folder } = session.location;
  if (!goal.trim()) throw new UsageError('The goal is empty. Say what the missions should achieve.');
  checkConfig(readConfigTexts(folder));
  const takenIds = (): string[] => session.snapshot.missions.map((mission) => mission.id);

  const { id } = await session.send('consult', { brief: planningBrief(goal.trim(), takenIds()), agent });
  try {
    onStarted?.(id);
    for (let attempt = 1; ; attempt++) {
      const answer = await untilAborted(answerOf(session, id), signal);
      const texts = readConfigTexts(folder);
      checkConfig(texts);
      try {
        const missions = readAnswer(answer);
        const { file, text } = withMissions(texts, missions, takenIds());
        return { missions, file, before: texts[file] ?? '', after: text };
      } catch (error) {
        if (!(error instanceof FleetError)) throw error;
        if (attempt === ATTEMPTS)
          throw new FleetError(`The planner gave no valid plan in ${ATTEMPTS} tries. ${error.message}`);
        await session.send('resume', { id, message: correction(error.message), unattended: true });
      }
    }
  } finally {
    await session.send('dismiss', { id });
  }
}

/** Writes the plan, or the user's edit of its `after` text, and names the missions that are new. */
export async function acceptPlan(folder: string, plan: Plan, editedText = plan.after): Promise<string[]> {
  let ids: string[] = [];
  await changeConfig(folder, (texts) => {
    const isEdited = editedText !== plan.after;
    if (isEdited && (texts[plan.file] ?? '') !== plan.before) {
      throw new FleetError(
        `${CONFIG_NAMES[plan.file]} has changed since the plan was made. Copy the missions into it by hand.`,
      );
    }
    const { file, text } = isEdited
      ? { file: plan.file, text: editedText }
      : withMissions(texts, plan.missions);
    ids = addedMissionIds(texts, { ...texts, [file]: text });
    return { [file]: text };
  });
  return ids;
}

async function answerOf(session: FleetSession, id: string): Promise<string> {
  const isPlanner = (mission: MissionView): boolean => mission.id === id;
  const { missions } = await session.until((now) => !now.missions.filter(isPlanner).some(isUnderWay));
  const { state = 'stopped', reason, summary = '' } = missions.find(isPlanner) ?? {};
  if (state === 'done') return summary;
  throw new FleetError(state === 'failed' ? `The planner failed. ${reason}` : 'The planner was stopped.');
}
