import { join } from 'node:path';
import { firstLine } from '../format.ts';
import { acquireOneOf } from '../ipc/lock.ts';
import { untilAborted } from '../waiting.ts';
import { listWork, markLeftovers } from '../worktrees/work.ts';
import type { Objection } from './commit.ts';
import type { RunContext } from './context.ts';
import { verifyFailed } from './prompts.ts';

/** Runs the check on the committed work, once fewer than `verify.concurrency` others are running it. */
export async function verifyWork(run: RunContext, command: string): Promise<Objection | undefined> {
  const { location, spec, job } = run;
  const waiting = (): void => job.reporter.mention({ activity: 'Waiting for its turn to verify' });
  const turn = acquireOneOf(
    join(location.stateDir, 'locks', 'verify'),
    location.home,
    run.verify.concurrency,
    waiting,
  );
  const lock = await run.watchdog.excusing(untilAborted(turn, job.signal));
  try {
    const result = await run.shell('Verify', command);
    if (result.ok) return undefined;
    return {
      prompt: verifyFailed(command, result),
      reason: `Verify "${firstLine(command)}" failed with ${result.ending}.`,
    };
  } finally {
    await job.sweep();
    lock.release();
    markLeftovers(
      spec.worktree,
      (await listWork(spec.worktree)).filter(({ untracked }) => untracked),
    );
  }
}
