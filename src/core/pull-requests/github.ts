import { execFile, type ExecFileException } from 'node:child_process';
import { FleetError, hasCode, messageOf } from '../errors.ts';
import { parseJsonLines } from '../files.ts';
import { lastLines } from '../format.ts';
import { userEnvironment } from '../process/environment.ts';
import { Unread } from './unread.ts';

/** A check run has a name and a conclusion. A commit status has a context and a state. */
export interface Check {
  name?: string;
  conclusion?: string;
  detailsUrl?: string;
  context?: string;
  state?: string;
  targetUrl?: string;
  startedAt?: string;
}

export interface Comment {
  id: string;
  body: string;
  author: { login: string };
  authorAssociation: string;
  /** Of a review. */
  state?: string;
}

export interface LineComment {
  id: number;
  body: string;
  path: string;
  line: number | null;
  diff_hunk: string;
  user: { login: string; type: string } | null;
  author_association: string;
}

/** A pull request, as `gh` prints it. */
export interface Details {
  number: number;
  url: string;
  state: 'OPEN' | 'MERGED' | 'CLOSED';
  baseRefName: string;
  headRefOid: string;
  mergeStateStatus: string;
  mergeCommit: { oid: string } | null;
  statusCheckRollup: Check[] | null;
  reviews: Comment[];
  comments: Comment[];
}

export interface Description {
  title: string;
  body: string;
}

const FIELDS =
  'number,url,state,baseRefName,headRefOid,mergeStateStatus,mergeCommit,statusCheckRollup,reviews,comments';
const LIMIT_MS = 2 * 60_000;
const SIGNED_OUT_CODE = 4;
const ALLOW_ESCAPES = '--allow-escape-sequences';

/** One repository on GitHub, through the user's `gh`. Text goes in `--flag=value` or on stdin, so it is never an option. */
export class GitHub {
  constructor(
    private readonly checkout: string,
    private readonly remoteUrl: string,
    private readonly signal: AbortSignal,
  ) {}

  async view(number: number): Promise<Details> {
    return JSON.parse(
      await this.gh(['pr', 'view', String(number), `--json=${FIELDS}`]).catch(failToRead),
    ) as Details;
  }

  /** A fork may have a branch of the same name. */
  async findOpen(branch: string): Promise<number | undefined> {
    const listed = await this.gh(['pr', 'list', `--head=${branch}`, '--json=number,isCrossRepository']);
    const found = JSON.parse(listed) as { number: number; isCrossRepository: boolean }[];
    return found.find(({ isCrossRepository }) => !isCrossRepository)?.number;
  }

  async open(branch: string, base: string, { title, body }: Description): Promise<number> {
    const create = ['pr', 'create', `--head=${branch}`, `--base=${base}`, `--title=${title}`];
    const url = await this.gh([...create, '--body-file=-'], body);
    return Number(url.split('/').at(-1));
  }

  /** Not `gh pr edit`, which in older releases asks for fields that GitHub has withdrawn. */
  async edit(pull: Details, changes: Partial<Description> & { base?: string }): Promise<void> {
    await this.api(pull, `pulls/${pull.number}`, ['--method=PATCH', '--input=-'], JSON.stringify(changes));
  }

  /** GitHub refuses if the head is no longer `commit`. */
  async merge(number: number, commit: string, squash: boolean): Promise<void> {
    const method = squash ? '--squash' : '--merge';
    await this.gh(['pr', 'merge', String(number), method, `--match-head-commit=${commit}`]);
  }

  async lineComments(pull: Details): Promise<LineComment[]> {
    // Each belongs to a review.
    if (pull.reviews.length === 0) return [];
    const listed = this.api(pull, `pulls/${pull.number}/comments`, ['--paginate', '--jq=.[]']);
    return parseJsonLines(await listed.catch(failToRead));
  }

  jobLog(pull: Details, job: string): Promise<string> {
    const read = (...options: string[]): Promise<string> =>
      this.api(pull, `actions/jobs/${job}/logs`, options);
    // A newer gh prints a coloured log only with this flag, which an older one rejects.
    return read().catch((error: unknown) => {
      if (!messageOf(error).includes(ALLOW_ESCAPES)) throw error;
      return read(ALLOW_ESCAPES);
    });
  }

  private api({ url }: Details, path: string, options: string[] = [], input?: string): Promise<string> {
    const { hostname, pathname } = new URL(url);
    const repository = pathname.replace(/\/pull\/\d+$/, '');
    return this.gh(['api', `--hostname=${hostname}`, ...options, `repos${repository}/${path}`], input);
  }

  private gh(args: string[], input?: string): Promise<string> {
    const { checkout: cwd, signal } = this;
    const plain = { GH_PROMPT_DISABLED: '1', GH_FORCE_TTY: '', CLICOLOR_FORCE: '', GH_DEBUG: '' };
    const env = { GH_REPO: this.remoteUrl, ...userEnvironment(), ...plain };
    const options = { cwd, env, signal, timeout: LIMIT_MS, maxBuffer: Infinity, windowsHide: true };
    return new Promise((resolve, reject) => {
      const child = execFile('gh', args, options, (error, stdout, stderr) => {
        if (!error) resolve(stdout.trim());
        else reject(signal.aborted ? (signal.reason as Error) : explain(error, stderr));
      });
      child.stdin?.on('error', () => {}).end(input);
    });
  }
}

/** gh is installed and signed in, and its request failed. */
class RequestFailed extends FleetError {}

function failToRead(error: unknown): never {
  throw error instanceof RequestFailed ? new Unread(error.message) : error;
}

function explain(error: ExecFileException, stderr: string): FleetError {
  if (hasCode(error, 'ENOENT'))
    return new FleetError('Pull requests need the GitHub CLI, and gh is not on PATH. Install it.');
  if (error.code === SIGNED_OUT_CODE || stderr.includes('HTTP 401'))
    return new FleetError('gh is not signed in. Run "gh auth login".');
  return new RequestFailed(
    error.killed ? 'GitHub did not answer.' : `gh failed: ${lastLines(stderr, 4).replaceAll('\n', ' ')}`,
  );
}
