import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Mission } from '../config/types.ts';
import { firstLine, lastLines, listSome } from '../format.ts';
import { git, gitFailure, tryGit } from '../git/git.ts';
import { hooksFolder, hooksIn } from '../git/hooks.ts';
import { branchTip, isAncestor, readHead } from '../git/refs.ts';
import { hasStagedChanges, operationUnderWay, type Change } from '../git/status.ts';
import { missionTrailer } from '../state/brief.ts';
import { attach, ensureLinked } from '../worktrees/checkout.ts';
import { submodulesWithWork } from '../worktrees/submodules.ts';
import { isNestedRepository, listWork, stage } from '../worktrees/work.ts';
import type { RunContext } from './context.ts';
import { commitRefused, paragraphs } from './prompts.ts';
import { commitLimit } from './time-limits.ts';

const SUBJECT_LENGTH = 72;
const BODY_LENGTH = 4000;
const CLOSES_ISSUE =
  /(?<![a-z])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=[\s:]+(?:(?:[\w.-]+\/[\w.-]+)?#|gh-|https?:\S+\/(?:issues|pull)\/)\d)/gi;
const SKIPS_CHECKS = /\[(skip ci|ci skip|no ci|skip actions|actions skip)\]/gi;

/** Something that the agent can mend: what to tell it, and what to tell the user if it does not. */
export interface Objection {
  prompt: string;
  reason: string;
}

/** Commits what the agent left, as the user and through the user's hooks. */
export async function commitWork(
  run: RunContext,
  branch: string,
  lastWords = run.lastWords,
): Promise<Objection | undefined> {
  const { worktree, mission } = run.spec;
  await ensureLinked(run.location, worktree);
  const [astray, changes, hooks] = await Promise.all([
    returnToBranch(worktree, branch),
    listWork(worktree),
    hooksFolder(run.location.checkout),
  ]);
  if (astray) return astray;
  if (changes.length === 0) return undefined;
  await warnOfOtherRepositories(run, changes);
  await stage(worktree, changes);
  if (!(await hasStagedChanges(worktree))) return undefined;
  if (!existsSync(hooks) && (await tryGit(worktree, ['config', 'core.hooksPath'])).ok)
    run.warn(`No git hook ran, since core.hooksPath names ${hooks}, which does not exist.`);

  const input = commitMessage(mission, run.job.secrets.mask(lastWords));
  const options = { input, env: run.variables(), signal: commitLimit(run.job) };
  const { ok, fatal, output, stderr } = await run.step('Commit', firstLine(input), async (print) => {
    const result = await tryGit(
      worktree,
      [...hooksIn(hooks), 'commit', '--cleanup=whitespace', '--file=-'],
      options,
    );
    const output = paragraphs(result.stdout, result.stderr);
    print(output);
    return { ...result, output };
  });
  run.job.signal.throwIfAborted();
  if (ok) return undefined;
  if (fatal) throw gitFailure('commit', stderr);
  const reason = `A git hook refused the commit: ${firstLine(lastLines(output, 1), 200) || 'it gave no reason'}`;
  return { prompt: commitRefused(lastLines(output, 200)), reason };
}

async function warnOfOtherRepositories(run: RunContext, changes: readonly Change[]): Promise<void> {
  const { worktree } = run.spec;
  const nested = changes.filter(isNestedRepository).map(({ path }) => path);
  if (nested.length > 0)
    run.warn(`Not committed, since each is a repository of its own: ${listSome(nested)}`);

  const submodules = changes
    .filter(({ path, untracked }) => !untracked && existsSync(join(worktree, path, '.git')))
    .map(({ path }) => path);
  const unsaved = submodules.length > 0 ? await submodulesWithWork(worktree, submodules) : [];
  if (unsaved.length > 0)
    run.warn(`Fleet does not commit or push the work inside a submodule: ${listSome(unsaved)}`);
}

/** The agent's last words, with their first line as the subject. */
export function commitMessage(mission: Mission, lastWords: string): string {
  const text = (lastWords.trim() || mission.brief.trim()).replaceAll('\0', '');
  const [opening = '', ...rest] = text.split('\n');
  const plain = opening.replace(/^#+ +/, '').replace(/^(\*\*|`)(.*)\1$/, '$2');
  const subject = firstLine(plain, SUBJECT_LENGTH) || mission.id;
  const body = plain.length > SUBJECT_LENGTH ? text : rest.join('\n').trim();
  return paragraphs(disarm(paragraphs(subject, body.slice(0, BODY_LENGTH))), missionTrailer(mission));
}

/** GitHub takes orders from a commit message, and an agent's reply must give none. */
function disarm(message: string): string {
  return message
    .replace(CLOSES_ISSUE, (keyword) => (/^[A-Z]/.test(keyword) ? 'Refs' : 'refs'))
    .replace(SKIPS_CHECKS, '($1)');
}

/** An agent may have switched branch, or left a rebase half done. */
async function returnToBranch(worktree: string, branch: string): Promise<Objection | undefined> {
  const [operation, head] = await Promise.all([operationUnderWay(worktree), readHead(worktree)]);
  if (operation) {
    return {
      prompt: `A git ${operation} is half done in your worktree. Finish it or abort it.`,
      reason: `A git ${operation} is half done in its worktree.`,
    };
  }
  if (head.branch === branch) return undefined;

  const tip = await branchTip(worktree, branch);
  if (tip && !(await isAncestor(worktree, tip, head.commit))) {
    return {
      prompt: `You have left the branch ${branch}. Bring your work onto it, and check it out again.`,
      reason: `The agent left ${branch} for ${head.branch ?? 'a detached HEAD'}, which lacks its commits.`,
    };
  }
  await git(worktree, ['update-ref', `refs/heads/${branch}`, head.commit, tip ?? '']);
  await attach(worktree, branch);
  return undefined;
}
