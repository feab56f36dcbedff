import { FleetError } from '../errors.ts';
import { lastLines } from '../format.ts';
import { git, tryGit, type GitResult } from '../git/git.ts';
import { timeLimit } from '../runner/time-limits.ts';
import { Unread } from './unread.ts';

/** A pre-push hook may run a test suite, and a prompt for a password would wait for ever. */
const LIMIT_MIN = 30;
const HAS_DIVERGED = /\[rejected\].*(fetch first|non-fast-forward|stale info)/;

export function trackingRef(remote: string, branch: string): string {
  return `refs/remotes/${remote}/${branch}`;
}

/** The git remote that pull requests go to. */
export class Remote {
  /** The one that the target tracks, or else `origin`, or else the only one. */
  static async of(checkout: string, target: string, signal: AbortSignal): Promise<Remote> {
    const names = (await git(checkout, ['remote'])).split('\n').filter(Boolean);
    const tracked = (await tryGit(checkout, ['config', `branch.${target}.remote`])).stdout;
    const name = [tracked, 'origin'].find((it) => names.includes(it)) ?? (names.length === 1 && names[0]);
    if (!name) {
      throw new FleetError(
        'The repository has no remote to push to. Add one with "git remote add origin <url>".',
      );
    }
    return new Remote(checkout, name, await git(checkout, ['remote', 'get-url', '--', name]), signal);
  }

  private constructor(
    private readonly checkout: string,
    readonly name: string,
    readonly url: string,
    private readonly signal: AbortSignal,
  ) {}

  /** Gives the tip of the remote's branch. No local branch moves. */
  fetchBranch(branch: string): Promise<string> {
    return this.fetch(`refs/heads/${branch}`, trackingRef(this.name, branch));
  }

  /** GitHub keeps this commit even when the branch is deleted. */
  fetchPullRequest(number: number): Promise<string> {
    return this.fetch(`refs/pull/${number}/head`, `refs/fleet/pull/${number}`);
  }

  /** Only adds commits, unless the remote's branch is still exactly at `replaceable`. */
  async push(commit: string, branch: string, replaceable?: string): Promise<void> {
    const ref = `refs/heads/${branch}`;
    const push = (...options: string[]): Promise<GitResult> =>
      this.run(['push', '--no-follow-tags', ...options], `${commit}:${ref}`);
    let result = await push();
    if (replaceable && HAS_DIVERGED.test(result.stderr))
      result = await push(`--force-with-lease=${ref}:${replaceable}`);
    if (result.ok) return;
    throw new FleetError(
      HAS_DIVERGED.test(result.stderr)
        ? this.divergence(branch)
        : `The push to ${this.name} failed: ${complaint(result)}`,
    );
  }

  divergence(branch: string): string {
    return `${branch} on ${this.name} has commits that Fleet did not push. Pull them into its worktree, and update the mission.`;
  }

  private async fetch(source: string, ref: string): Promise<string> {
    const result = await this.run(['fetch', '--no-tags', '--no-write-fetch-head'], `+${source}:${ref}`);
    if (!result.ok) throw new Unread(`Could not fetch ${source} from ${this.name}: ${complaint(result)}`);
    return git(this.checkout, ['rev-parse', ref]);
  }

  private async run(command: string[], refspec: string): Promise<GitResult> {
    const limit = timeLimit(LIMIT_MIN);
    const args = [...command, '--quiet', '--recurse-submodules=no', '--', this.name, refspec];
    const result = await tryGit(this.checkout, args, { signal: AbortSignal.any([this.signal, limit]) });
    this.signal.throwIfAborted();
    return limit.aborted ? { ...result, stderr: `It took over ${LIMIT_MIN} minutes.` } : result;
  }
}

function complaint({ stdout, stderr }: GitResult): string {
  return lastLines(`${stdout}\n${stderr}`, 6).replace(/\s+/g, ' ').trim();
}
