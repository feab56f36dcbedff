import { FleetError, messageOf } from '../errors.ts';
import { git } from '../git/git.ts';
import { userHooks } from '../git/hooks.ts';
import { branchTip, readHead } from '../git/refs.ts';
import { hasStagedChanges, operationUnderWay } from '../git/status.ts';
import type { Job } from '../runner/job.ts';
import { commitLimit } from '../runner/time-limits.ts';
import { ensureLinked, isCheckedOut } from '../worktrees/checkout.ts';
import { noteCopiedSecrets } from '../worktrees/include.ts';
import { listWork, stage } from '../worktrees/work.ts';
import type { Contribution } from './combine.ts';
import { changedFiles, objectionTo } from './inspect.ts';
import type { Candidate } from './protocol.ts';

/** A candidate whose branch holds all of its work, and nothing that must stay out of the target. */
export type Vetted = Candidate & Contribution & { id: string; files: string[] };

/** What all candidates of a batch are judged against. */
interface Standards {
  /** The target's tip. */
  target: string;
  /** What `.worktreeinclude` matches now. */
  included: readonly string[];
  /** Those of all agents. */
  startupFiles: () => Promise<string[]>;
}

/** Throws a FleetError that says why the mission cannot land. */
export async function vet(
  job: Job,
  candidate: Candidate,
  { target, included, startupFiles }: Standards,
): Promise<Vetted> {
  const { checkout } = job.location;
  const { mission, worktree, work, landing, whole } = candidate;
  const { branch = '', base } = work;
  if (landing.by === 'auto' && work.unconfirmed) {
    throw new FleetError('Its adapter cannot tell success from failure. Review it, and merge it yourself.');
  }
  if (worktree) await ensureLinked(job.location, worktree);
  if (worktree && isCheckedOut(worktree)) await commitEdits(job, worktree, branch, mission.id);
  const tip = (await branchTip(checkout, branch)) ?? work.tip;
  if (!tip || !base) throw new FleetError('Its branch is gone.');

  // The user has not seen what an agent changed while it mended a conflict.
  const guarded =
    landing.by === 'auto' || landing.mends > 0
      ? ['**/.fleet/**', '**/.worktreeinclude', ...(await startupFiles()), ...(work.startupFiles ?? [])]
      : [];
  const [objection, files] = await Promise.all([
    objectionTo(checkout, target, { base, tip, whole, worktree, included, guarded }),
    changedFiles(checkout, base, tip),
  ]);
  if (objection) throw new FleetError(objection);
  return { ...candidate, id: mission.id, base, tip, files };
}

/** What the user changed in the worktree after the mission was done lands with it. */
async function commitEdits(job: Job, worktree: string, branch: string, id: string): Promise<void> {
  const edits = await listWork(worktree);
  if (edits.length === 0) return;
  if ((await readHead(worktree)).branch !== branch || (await operationUnderWay(worktree))) {
    throw new FleetError(
      `Its worktree has uncommitted changes, and is in the middle of a git operation or not on ${branch}.`,
    );
  }
  noteCopiedSecrets(job, worktree);
  await stage(worktree, edits);
  if (!(await hasStagedChanges(worktree))) return;
  const commit = [
    ...(await userHooks(job.location.checkout)),
    'commit',
    '--message',
    `chore: add edits made by hand to ${id}`,
  ];
  await git(worktree, commit, { signal: commitLimit(job) }).catch((error: unknown) => {
    throw new FleetError(`Your edits in its worktree could not be committed. ${messageOf(error)}`);
  });
}
