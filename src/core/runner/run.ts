import { existsSync } from 'node:fs';
import { referencedValues } from '../adapter/account.ts';
import { loadShip, type AdapterLoader, type LoadedShip } from '../adapter/load-ship.ts';
import { FleetError, messageOf } from '../errors.ts';
import { firstLine } from '../format.ts';
import { git } from '../git/git.ts';
import { changedFiles } from '../landing/inspect.ts';
import type { FleetLocation } from '../location.ts';
import { isCheckedOut } from '../worktrees/checkout.ts';
import { reviewIncluded } from '../worktrees/include-list.ts';
import { copyIncluded, noteCopiedSecrets } from '../worktrees/include.ts';
import { mayKeepSetup, sealAfter } from '../worktrees/recycling.ts';
import { ensureSetup, type SetupOptions } from '../worktrees/setup.ts';
import { savedRef, saveWork } from '../worktrees/snapshots.ts';
import { catchUp, startBranch } from './branch.ts';
import { checkOf } from './checks.ts';
import { commitWork, type Objection } from './commit.ts';
import { RunContext } from './context.ts';
import { converse, converseAside, TurnFailed } from './conversation.ts';
import { Inbox } from './inbox.ts';
import type { Ending, Job } from './job.ts';
import { LeftToUser, mergeIn, planUpdate } from './merge-in.ts';
import type { RunSpec } from './protocol.ts';
import { Requests } from './requests.ts';
import { restoreBranch } from './restore.ts';
import type { TurnParts } from './turn.ts';
import { verifyWork } from './verify.ts';

const FILES_KEPT = 200;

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

  // It takes a search of the whole checkout, which should hold up neither the agent's start nor the run's end.
  let review: Promise<string[]> | undefined;
  const reviewOnce = (): Promise<string[]> =>
    (review ??= reviewIncluded(location).catch((error: unknown) => [messageOf(error)]));
  job.reporter.listeners.add(({ hasStarted }) => hasStarted && void reviewOnce());

  async function work(): Promise<Ending> {
    run.log({ type: 'run-started', at: Date.now(), ship: spec.ship.id, reason: spec.reason });
    run.enter('setup', 'Preparing the worktree');
    try {
      const parts = { run, inbox, requests, loaded: await loadOwnShip(run, load) };
      // A run that only merges work into a finished branch needs its agent only if something goes wrong.
      const isUpdate = spec.errand !== undefined || spec.work.nextBase !== undefined;
      const branch = await prepareWorktree(parts);
      await workUntilAccepted(parts, branch, isUpdate);
      return { state: 'done' };
    } catch (error) {
      if (error instanceof LeftToUser) return { state: 'stopped', reason: error.message };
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
    if (state !== 'stopped' && run.work.branch) run.warn(...(await reviewOnce()));
    run.transcript.flush();
  }

  return job.carryOut(work, settle);
}

async function loadOwnShip({ job, spec, location }: RunContext, load: AdapterLoader): Promise<LoadedShip> {
  try {
    job.secrets.add(...referencedValues(spec.ship));
    const loaded = await loadShip(spec.ship, location, load);
    const { adapter, account } = loaded;
    if (spec.level === 'read-only' && !adapter.levels?.includes(spec.level)) {
      throw new FleetError(`The adapter of ship ${spec.ship.id} cannot enforce read-only.`);
    }
    account.loginOnly = !spec.metered && spec.ship.billing !== 'free';
    job.secrets.addCredentialsIn(account.env ?? {});
    job.reporter.mention({
      steering: adapter.capabilities.steer === 'mid-run' ? 'mid-run' : 'after-turn',
    });
    return loaded;
  } catch (error) {
    throw new TurnFailed({ kind: 'unavailable', message: messageOf(error) });
  }
}

async function prepareWorktree(parts: TurnParts): Promise<string> {
  const { run } = parts;
  const { location, spec, job } = run;
  const { worktree } = spec;

  const earlier = run.work.branch;
  const isNew = !earlier && !existsSync(worktree);
  if (earlier) await restoreBranch(run, earlier);
  if (earlier && !run.work.briefed) await catchUp(run);
  const branch = earlier ?? (await startBranch(run));
  await copyIncluded(location, worktree);
  noteCopiedSecrets(job, worktree);

  if (spec.errand && !run.work.toMerge?.length) {
    // Git merges only into a worktree whose changes are committed.
    const objection = await commitWork(run, branch, 'chore: add edits made by hand');
    if (objection) throw new FleetError(objection.reason);
    if (spec.errand !== 'commit') await planUpdate(run);
  }
  const merged = Boolean(run.work.toMerge?.length);
  if (merged) {
    await mergeIn(run, (prompt) => (run.work.briefed ? converse : converseAside)(parts, prompt));
    run.enter('setup');
  }
  const setUpOnce = (onSuccess?: () => void): Promise<void> =>
    setUp(run, { cleanAt: earlier ? undefined : run.work.base, merged, onSuccess });
  // Such a worktree is as good as a spare, so its setup can serve again once it is recycled.
  const isLikeSpare = isNew && run.holdsOnlyTheTarget && mayKeepSetup(spec.settings.worktree);
  await (isLikeSpare ? sealAfter(worktree, setUpOnce) : setUpOnce());
  return branch;
}

function setUp(
  run: RunContext,
  state: Pick<SetupOptions, 'cleanAt' | 'merged' | 'onSuccess'> = {},
): Promise<void> {
  const { worktree, settings } = run.spec;
  return ensureSetup({
    location: run.location,
    worktree,
    settings: settings.worktree,
    ...state,
    run: (command) => {
      // Copies may have been renewed for it.
      noteCopiedSecrets(run.job, worktree);
      return run.shell('Setup', command);
    },
  });
}

/** The agent may have changed a list of dependencies without being allowed to install them. */
async function setUpAgain(run: RunContext): Promise<Objection | undefined> {
  try {
    await setUp(run);
    return undefined;
  } catch (error) {
    if (!(error instanceof FleetError)) throw error;
    return {
      prompt: `Your changes break the worktree's setup. Fix the cause. ${error.message}`,
      reason: error.message,
    };
  }
}

async function workUntilAccepted(parts: TurnParts, branch: string, isUpdate: boolean): Promise<void> {
  const { run, inbox } = parts;
  let objection: Objection | undefined;
  let retries = run.verify.retries;
  do {
    if (!isUpdate || objection || inbox.pending.length > 0) await converse(parts, objection?.prompt);
    objection = undefined;
    if (inbox.pending.length > 0) continue;

    objection = await acceptWork(parts, branch);
    if (objection && retries-- === 0) throw new FleetError(objection.reason);
  } while (objection || inbox.pending.length > 0);
}

async function acceptWork({ run, loaded }: TurnParts, branch: string): Promise<Objection | undefined> {
  const { worktree, mission, level } = run.spec;
  run.enter('commit');
  await run.job.sweep();
  const refusal = await commitWork(run, branch);
  if (refusal) return refusal;

  const tip = await git(worktree, ['rev-parse', 'HEAD']);
  const files = await changedFiles(worktree, run.work.base ?? tip, tip);
  const mayBeEmpty = level === 'read-only' || mission.allow_empty || loaded.adapter.remote || run.spec.errand;
  if (files.length === 0 && !mayBeEmpty) {
    throw new FleetError(
      `The agent changed nothing. It said: ${firstLine(run.work.summary ?? '', 300) || '(nothing)'}`,
    );
  }

  // A read-only mission could not mend a failure, and has nothing to check.
  const check = level === 'read-only' ? undefined : checkOf(run.spec.settings, mission);
  if (check) {
    run.enter('verify');
    const failure = (await setUpAgain(run)) ?? (await verifyWork(run, check, tip));
    if (failure) return failure;
  }
  const { startupFiles } = loaded.adapter;
  run.establish({ tip, files: files.slice(0, FILES_KEPT), verified: check !== undefined, startupFiles });
  return undefined;
}
