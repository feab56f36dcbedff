import type { Mission } from '../config/types.ts';
import { FleetError } from '../errors.ts';
import { firstLine, lastLines, listSome } from '../format.ts';
import { git, tryGit } from '../git/git.ts';
import { userHooks } from '../git/hooks.ts';
import { branchTip, isAncestor, readHead } from '../git/refs.ts';
import { operationUnderWay } from '../git/status.ts';
import { missionTrailer } from '../state/brief.ts';
import { isNestedRepository, listWork, stage } from '../worktrees/work.ts';
import { attach } from './branch.ts';
import type { RunContext } from './context.ts';
import { commitRefused, paragraphs } from './prompts.ts';

/** A hook that prompts would wait for ever. */
const COMMIT_LIMIT_MS = 10 * 60_000;
const SUBJECT_LENGTH = 72;
const BODY_LENGTH = 4000;

/** Something that the agent can mend: what to tell it, and what to tell the user if it does not. */
export interface Objection {
  prompt: string;
  reason: string;
}

/** Commits what the agent left, as the user and through the user's hooks. */
export async function commitWork(
  run: RunContext,
  branch: string,
  lastWords = run.work.summary ?? '',
): Promise<Objection | undefined> {
  const { worktree, mission } = run.spec;
  const [astray, changes, hooks] = await Promise.all([
    returnToBranch(worktree, branch),
    listWork(worktree),
    userHooks(run.location.checkout),
  ]);
  if (astray) return astray;

  const nested = changes.filter(isNestedRepository).map(({ path }) => path);
  if (nested.length > 0)
    run.note('warning', `Not committed, since each is a repository of its own: ${listSome(nested)}`);
  if (changes.length === 0) return undefined;
  await stage(worktree, changes);
  if ((await tryGit(worktree, ['diff', '--cached', '--quiet'])).ok) return undefined;

  const input = run.job.secrets.mask(commitMessage(mission, lastWords));
  const limit = AbortSignal.timeout(COMMIT_LIMIT_MS);
  const options = { input, env: run.variables(), signal: AbortSignal.any([run.job.signal, limit]) };
  const { ok, output, stderr } = await run.step('Commit', firstLine(input), async (print) => {
    const result = await tryGit(worktree, [...hooks, 'commit', '--cleanup=whitespace', '--file=-'], options);
    const output = paragraphs(result.stdout, result.stderr);
    print(output);
    return { ...result, output };
  });
  run.job.signal.throwIfAborted();
  if (ok) return undefined;
  if (limit.aborted)
    throw new FleetError('The commit took over ten minutes. A hook, or signing, may wait for input.');
  if (/^fatal: /.test(lastLines(stderr, 1))) throw new FleetError(explainFatal(stderr));
  const reason = `A git hook refused the commit: ${firstLine(lastLines(output, 1), 200) || 'it gave no reason'}`;
  return { prompt: commitRefused(lastLines(output, 200)), reason };
}

/** The agent's last words, with their first line as the subject. */
export function commitMessage(mission: Mission, lastWords: string): string {
  const text = (lastWords.trim() || mission.brief.trim()).replaceAll('\0', '');
  const [opening = '', ...rest] = text.split('\n');
  const plain = opening.replace(/^#+ +/, '').replace(/^(\*\*|`)(.*)\1$/, '$2');
  const subject = firstLine(plain, SUBJECT_LENGTH) || mission.id;
  const body = plain.length > SUBJECT_LENGTH ? text : rest.join('\n').trim();
  return paragraphs(subject, body.slice(0, BODY_LENGTH), missionTrailer(mission));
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

function explainFatal(stderr: string): string {
  return /tell me who you are|empty ident/.test(stderr)
    ? 'git does not know who you are. Set user.name and user.email with "git config", and resume the mission.'
    : `git could not commit: ${lastLines(stderr, 3).replaceAll('\n', ' ')}`;
}
