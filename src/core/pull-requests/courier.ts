import { FleetError } from '../errors.ts';
import { branchTip, isAncestor } from '../git/refs.ts';
import { vet } from '../landing/candidates.ts';
import { objectionTo } from '../landing/inspect.ts';
import type { Job } from '../runner/job.ts';
import { listIncluded } from '../worktrees/include-list.ts';
import { describeMission } from './describe.ts';
import { checksOf, remarksOn } from './feedback.ts';
import type { Description, Details, GitHub } from './github.ts';
import type { Parcel, Publication, Receipt, RoundSpec } from './protocol.ts';
import type { Remote } from './remote.ts';

export interface Round {
  job: Job;
  spec: RoundSpec;
  remote: Remote;
  github: GitHub;
  /** Those of all agents. */
  startupFiles: () => Promise<string[]>;
}

type Next = Receipt['next'];

const STATES = { OPEN: 'open', MERGED: 'merged', CLOSED: 'closed' } as const;
/** How long GitHub may take to show a push, and to start the checks on it. */
const PATIENCE_MS = 5 * 60_000;

/** Takes one mission's verified commit to GitHub. It keeps `publication` current, and calls `save` after a push. */
export class Courier {
  private readonly checkout: string;
  private readonly branch: string;
  private readonly verified: string;
  private fetched?: Promise<string>;

  constructor(
    private readonly round: Round,
    private readonly parcel: Parcel,
    private readonly publication: Publication,
    private readonly save: () => void,
  ) {
    this.checkout = round.job.location.checkout;
    this.branch = parcel.work.branch ?? '';
    this.verified = parcel.work.tip ?? '';
  }

  async deliver(): Promise<Next> {
    const { task, isDone, work } = this.parcel;
    const { pullRequest, pushed } = this.publication;
    const known = pullRequest && (await this.look(pullRequest.number));
    if (!isDone) return undefined;

    const latest = await this.latestCommit();
    // Work that came after a pull request's end goes into a new one.
    if (known?.state === 'MERGED') {
      if (await this.wasMergedWith(known, latest)) return this.confirmMerge(known);
      // The merge overtook the last push, so that offer has to be made again.
      if (pullRequest?.state === 'open' && latest === pushed?.commit) this.publication.situation = undefined;
    } else if (known?.state === 'CLOSED' && (latest === pushed?.commit || latest === known.headRefOid)) {
      return {
        kind: 'blocked',
        reason: 'Its pull request is closed. Reopen it on GitHub, or discard the mission.',
      };
    }
    if (latest !== this.verified && (task !== 'look' || known?.state === 'MERGED'))
      return { kind: 'update', reason: 'It has changed since it was verified.' };
    if (task === 'look') return undefined;
    if (!known && latest === work.base)
      return task === 'merge' ? { kind: 'merged', commit: latest } : undefined;

    const pull = await this.offer(known?.state === 'OPEN' ? known : undefined);
    if (pull.state !== 'OPEN') return this.deliver();
    if (await this.repeatsSquashedWork()) return { kind: 'update', reason: 'A prerequisite was squashed.' };
    return task === 'merge' ? this.merge(pull) : undefined;
  }

  private async look(number: number): Promise<Details> {
    const { github } = this.round;
    const pull = await github.view(number);
    const feedback = pull.state === 'OPEN' ? (await remarksOn(github, pull)).map(({ id }) => id) : [];
    const state = STATES[pull.state];
    this.publication.pullRequest = { number, url: pull.url, state, checks: checksOf(pull), feedback };
    return pull;
  }

  private async wasMergedWith({ number, headRefOid }: Details, commit: string): Promise<boolean> {
    return headRefOid === commit || this.holds(await this.round.remote.fetchPullRequest(number), commit);
  }

  /** Edits in the worktree are committed only for a merge, since until then they may be half done. */
  private async latestCommit(): Promise<string> {
    const { task, landing, work } = this.parcel;
    if (task !== 'merge' || !landing) return (await branchTip(this.checkout, this.branch)) ?? this.verified;
    const { job, startupFiles } = this.round;
    const target = work.base ?? this.verified;
    const included = await listIncluded(job.location);
    return (await vet(job, { ...this.parcel, landing }, { target, included, startupFiles })).tip;
  }

  private async offer(known?: Details): Promise<Details> {
    const { job, spec, github } = this.round;
    const { stacksOn: base = spec.target, replaces } = this.parcel;
    // Asked before the push, so that nothing is pushed when gh cannot follow it up.
    const existing = known?.number ?? (await github.findOpen(this.branch));
    const isPushed = known && this.publication.pushed?.commit === this.verified;
    if (!isPushed) await this.push();

    const description = (): Description => describeMission(this.parcel, job);
    const pull = isPushed
      ? known
      : await this.look(existing ?? (await github.open(this.branch, base, description())));
    // Otherwise its title and body are left alone, since people edit them.
    const isTakenOver = !known && pull.number === replaces?.pullRequest?.number;
    if (pull.state !== 'OPEN' || (pull.baseRefName === base && !isTakenOver)) return pull;
    await github.edit(pull, { base, ...(isTakenOver && description()) });
    return this.look(pull.number);
  }

  private async push(): Promise<void> {
    const { work, whole, worktree, replaces } = this.parcel;
    const contribution = { base: work.base ?? this.verified, tip: this.verified, whole, worktree };
    const { location } = this.round.job;
    const objection = await objectionTo(location.checkout, await this.upstream(), {
      ...contribution,
      included: await listIncluded(location),
      guarded: [],
    });
    if (objection) throw new FleetError(objection);
    await this.round.remote.push(
      this.verified,
      this.branch,
      (this.publication.pushed ?? replaces?.pushed)?.commit,
    );
    this.publication.pushed = { commit: this.verified, at: Date.now() };
    this.save();
  }

  /** GitHub would show such a prerequisite's commits as this mission's, and find conflicts in them. */
  private async repeatsSquashedWork(): Promise<boolean> {
    if (this.parcel.stacksOn) return false;
    for (const { builtOn, mergeCommit } of this.parcel.mergedPrerequisites) {
      if (
        !builtOn ||
        (await this.holds(mergeCommit, builtOn)) ||
        (await this.holds(this.verified, mergeCommit))
      )
        continue;
      return this.isBehind();
    }
    return false;
  }

  /** Gives nothing while there is something to wait for. */
  private async merge(pull: Details): Promise<Next> {
    const { spec, remote, github } = this.round;
    const { work, landing } = this.parcel;
    if ((work.updateTurns ?? 0) > (landing?.reviewedTurns ?? Infinity)) {
      const reason = `Its agent worked on it to catch up with ${spec.target}. Review the pull request, and merge again.`;
      return { kind: 'blocked', reason };
    }
    const isFresh = Date.now() - (this.publication.pushed?.at ?? 0) < PATIENCE_MS;
    if (pull.headRefOid !== this.verified) {
      const isLagging = isFresh && (await this.holds(this.verified, pull.headRefOid));
      return isLagging ? undefined : { kind: 'blocked', reason: remote.divergence(this.branch) };
    }
    const mustBeCurrent = this.parcel.hasVerify || ['DIRTY', 'BEHIND'].includes(pull.mergeStateStatus);
    if (mustBeCurrent && (await this.isBehind())) {
      const reason = `It has to catch up with ${spec.target} first.`;
      return this.parcel.isFirstInLine ? { kind: 'update', reason } : undefined;
    }

    const checks = checksOf(pull);
    if (spec.ciRequired && checks !== 'passing') {
      if (checks === 'pending' || (!checks && isFresh)) return undefined;
      const reason = checks
        ? 'Its checks failed. Send the feedback to its agent.'
        : 'merge.ci_required is set, and no check has run on its pull request.';
      return { kind: 'blocked', reason };
    }
    await github.merge(pull.number, this.verified, landing?.squash === true);
    // Where GitHub has a merge queue of its own, it has only joined that.
    const after = await this.look(pull.number);
    return after.state === 'MERGED' ? this.confirmMerge(after) : undefined;
  }

  private async confirmMerge({ mergeCommit, baseRefName }: Details): Promise<Next> {
    const { spec, remote } = this.round;
    if (!mergeCommit) return undefined;
    this.fetched = undefined;
    const upstream = await this.upstream();
    if (baseRefName === spec.target) return { kind: 'merged', commit: mergeCommit.oid };

    // It was merged into the branch that it stacks on, and arrives only if that does.
    for (const { number, mergeCommit: commit } of this.parcel.mergedPrerequisites) {
      if (number && (await this.holds(await remote.fetchPullRequest(number), mergeCommit.oid)))
        return { kind: 'merged', commit };
    }
    if (await this.holds(upstream, mergeCommit.oid)) return { kind: 'merged', commit: upstream };
    return {
      kind: 'blocked',
      reason: `It was merged into ${baseRefName}, and has not reached ${spec.target}.`,
    };
  }

  private async isBehind(): Promise<boolean> {
    return !(await this.holds(this.verified, await this.upstream()));
  }

  private upstream(): Promise<string> {
    return (this.fetched ??= this.round.remote.fetchBranch(this.round.spec.target));
  }

  private holds(commit: string, ancestor: string): Promise<boolean> {
    return isAncestor(this.checkout, ancestor, commit);
  }
}
