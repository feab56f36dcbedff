import { FleetError } from '../errors.ts';
import { listSome } from '../format.ts';
import { describeFailure, type ShellResult } from '../process/shell.ts';
import { listWork, markLeftovers } from '../worktrees/work.ts';
import { holding, Passes, runCheck, type Check } from './checks.ts';
import type { Objection } from './commit.ts';
import type { RunContext } from './context.ts';
import { tryInDock } from './dock.ts';
import { verifyFailed } from './prompts.ts';

/** Runs the check on the committed work. A failure that the mission did not cause throws. */
export async function verifyWork(run: RunContext, check: Check, tip: string): Promise<Objection | undefined> {
  const result = await holding(run.job, 'verify', check.concurrency, () => checkWorktree(run, check, tip));
  if (result.ok) return undefined;

  const failure = describeFailure('Verify', check.command, result);
  if (await baseFailsToo(run, check)) {
    throw new FleetError(
      `${failure}. It fails on the mission's base too, so the agent was not asked to mend it.`,
    );
  }
  return { prompt: verifyFailed(check.command, result), reason: `${failure}.` };
}

async function checkWorktree(run: RunContext, check: Check, tip: string): Promise<ShellResult> {
  const { worktree } = run.spec;
  // A hook may have changed files after they were staged, and then it is not the commit that passes.
  const uncommitted = new Set((await listWork(worktree)).map(({ path }) => path));
  let result: ShellResult | undefined;
  try {
    const shell = { cwd: run.cwd, env: run.variables() };
    result = await run.step('Verify', check.command, (onOutput) =>
      runCheck(run.job, check, { ...shell, onOutput }),
    );
    if (result.ok && uncommitted.size === 0) await new Passes(run.location).add(tip, check);
    return result;
  } finally {
    // A check that fails and mends a file passes next time only with it, so that goes into the next commit.
    const made = (await listWork(worktree)).filter(
      ({ path, untracked }) => untracked || (result?.ok && !uncommitted.has(path)),
    );
    markLeftovers(worktree, made);
    if (made.length > 0)
      run.warn(
        `Left out of the commit, since they changed or appeared while verify ran: ${listSome(made.map(({ path }) => path))}.`,
      );
  }
}

/** A base that cannot even be set up proves nothing. */
async function baseFailsToo(run: RunContext, check: Check): Promise<boolean> {
  const { job, spec, work } = run;
  const base = work.base ?? 'HEAD';
  if (await new Passes(run.location).has(base, check)) return false;
  const { ok } = await run.step('Verify the base', check.command, async (print) => {
    const trial = { commit: base, check, base, missionId: spec.mission.id };
    const result = await tryInDock(job, spec.settings, trial).catch((error: unknown) => {
      if (error instanceof FleetError) return { ok: true, tail: error.message };
      throw error;
    });
    print(result.tail);
    return result;
  });
  return !ok;
}
