import { referencedValues } from '../adapter/account.ts';
import { musterCrew, type AdapterLoader, type Crew } from '../adapter/crew.ts';
import { FleetError, messageOf } from '../errors.ts';
import { firstLine } from '../format.ts';
import { git, tryGit } from '../git/git.ts';
import type { FleetLocation } from '../location.ts';
import { isCheckedOut } from '../worktrees/checkout.ts';
import { copyIncluded, includedVariables } from '../worktrees/include.ts';
import { ensureSetup } from '../worktrees/setup.ts';
import { savedRef, saveWork } from '../worktrees/work.ts';
import { catchUp, restoreBranch, startBranch } from './branch.ts';
import { commitWork, type Objection } from './commit.ts';
import { RunContext } from './context.ts';
import { converse, converseAside, TurnFailed } from './conversation.ts';
import { Inbox } from './inbox.ts';
import type { Ending, Job } from './job.ts';
import { mergeIn } from './merge-in.ts';
import type { RunSpec } from './protocol.ts';
import { Requests } from './requests.ts';
import type { TurnParts } from './turn.ts';
import { verifyWork } from './verify.ts';

/** One stretch of work on a mission: setup, agent, commit, verify. */
export function carryOutRun(
  job: Job,
  location: FleetLocation,
  spec: RunSpec,
  load: AdapterLoader,
): Promise<void> {
  const run = new RunContext(job, location, spec);
  const inbox = new Inbox(run);
  const requests = new Requests(run);
  job.methods.deliver = (messages) => inbox.receive(messages);
  job.methods.answer = ({ requestId, answer, allow }) => requests.answer(requestId, answer, allow);

  async function work(): Promise<Ending> {
    run.log({ type: 'run-started', at: Date.now(), ship: spec.ship.id, reason: spec.reason });
    run.enter('setup', 'Preparing the worktree');
    try {
      const parts = { run, inbox, requests, crew: await muster(run, load) };
      const branch = await prepareWorktree(parts);
      await workUntilAccepted(parts, branch);
      return { state: 'done' };
    } catch (error) {
      if (error instanceof TurnFailed)
        return { state: 'failed', reason: error.message, failure: error.failure };
      throw error;
    }
  }

  async function settle({ state }: Ending): Promise<void> {
    if (state !== 'done' && run.work.branch && isCheckedOut(spec.worktree)) {
      await saveWork(spec.worktree, savedRef(spec.key)).catch((error: unknown) =>
        run.note('warning', `The work is in the worktree, but no copy could be saved: ${messageOf(error)}`),
      );
    }
    run.transcript.flush();
  }

  return job.carryOut(work, settle);
}

async function muster({ job, spec, location }: RunContext, load: AdapterLoader): Promise<Crew> {
  try {
    job.secrets.add(...referencedValues(spec.ship));
    const crew = await musterCrew(spec.ship, location, load);
    const { adapter, account } = crew;
    if (spec.level === 'read-only' && !adapter.levels?.includes(spec.level)) {
      throw new FleetError(`The adapter of ship ${spec.ship.id} cannot enforce read-only.`);
    }
    account.loginOnly = !spec.metered && spec.ship.billing !== 'free';
    job.secrets.addCredentialsIn(account.env ?? {});
    job.reporter.mention({
      steering: adapter.capabilities.steer === 'mid-run' ? 'mid-run' : 'after-turn',
    });
    return crew;
  } catch (error) {
    throw new TurnFailed({ kind: 'unavailable', message: messageOf(error) });
  }
}

async function prepareWorktree(parts: TurnParts): Promise<string> {
  const { run } = parts;
  const { location, spec, job } = run;
  const { worktree } = spec;

  const earlier = run.work.branch;
  if (earlier) await restoreBranch(run, earlier);
  if (earlier && !run.work.briefed) await catchUp(run);
  const branch = earlier ?? (await startBranch(run));
  await copyIncluded(location, worktree);
  for (const variables of includedVariables(worktree)) job.secrets.addCredentialsIn(variables);

  const merged = Boolean(run.work.toMerge?.length);
  if (merged) {
    await mergeIn(run, (prompt) => converseAside(parts, prompt));
    run.enter('setup');
  }
  const cleanAt = earlier ? undefined : run.work.base;
  const shell = (command: string): ReturnType<RunContext['shell']> => run.shell('Setup', command);
  await ensureSetup({ location, worktree, settings: spec.settings.worktree, cleanAt, merged, run: shell });
  return branch;
}

async function workUntilAccepted(parts: TurnParts, branch: string): Promise<void> {
  const { run, inbox } = parts;
  let objection: Objection | undefined;
  let retries = run.verify.retries;
  do {
    await converse(parts, objection?.prompt);
    objection = undefined;
    if (inbox.pending.length > 0) continue;

    objection = await acceptWork(parts, branch);
    if (objection && retries-- === 0) throw new FleetError(objection.reason);
  } while (objection || inbox.pending.length > 0);
}

async function acceptWork({ run, crew }: TurnParts, branch: string): Promise<Objection | undefined> {
  const { worktree, mission, level } = run.spec;
  run.enter('commit');
  await run.job.sweep();
  const refusal = await commitWork(run, branch);
  if (refusal) return refusal;

  const [tip, { ok: isUnchanged }] = await Promise.all([
    git(worktree, ['rev-parse', 'HEAD']),
    tryGit(worktree, ['diff', '--quiet', run.work.base ?? 'HEAD', 'HEAD', '--']),
  ]);
  if (isUnchanged && level !== 'read-only' && !mission.allow_empty && !crew.adapter.remote) {
    throw new FleetError(
      `The agent changed nothing. It said: ${firstLine(run.work.summary ?? '', 300) || '(nothing)'}`,
    );
  }

  // A read-only mission could not mend a failure, and has nothing to check.
  const command = level === 'read-only' ? undefined : run.verify.command;
  if (command) {
    run.enter('verify');
    const failure = await verifyWork(run, command);
    if (failure) return failure;
  }
  run.establish({ tip, verified: Boolean(command) });
  return undefined;
}
