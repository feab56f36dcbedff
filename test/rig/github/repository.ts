import { execFileSync, spawnSync } from 'node:child_process';

export const REPOSITORY_URL = 'http://github.localhost/acme/app';

export interface Pull {
  number: number;
  title: string;
  body: string;
  headRefName: string;
  baseRefName: string;
  state: 'OPEN' | 'MERGED' | 'CLOSED';
  mergeCommit?: { oid: string };
  reviews: object[];
  comments: object[];
  lineComments: object[];
}

/** What GitHub keeps of one repository: a real bare one, and its pull requests and checks. */
export class Repository {
  readonly pulls: Pull[] = [];
  /** Check runs, by commit. */
  readonly checks = new Map<string, object[]>();
  /** By job id. */
  readonly logs = new Map<string, string>();
  /** When set, it refuses every merge with this, as for a protected branch. */
  protection?: string;
  /** While it is set, every request to the API gets a 502. */
  isDown = false;

  constructor(
    readonly folder: string,
    private readonly env: Record<string, string>,
  ) {}

  git(...args: string[]) {
    return execFileSync('git', args, { cwd: this.folder, env: this.env, encoding: 'utf8' }).trim();
  }

  pullOf(branch: string) {
    return this.pulls.findLast(({ headRefName }) => headRefName === branch)!;
  }

  headOf({ state, number, headRefName }: Pull) {
    return this.git('rev-parse', state === 'MERGED' ? `refs/pull/${number}/head` : headRefName);
  }

  open({ title, body, headRefName, baseRefName }) {
    if (this.pullOf(headRefName)?.state === 'OPEN')
      throw new Error(`A pull request already exists for ${headRefName}.`);
    if (!this.git('rev-list', `${baseRefName}..${headRefName}`))
      throw new Error(`No commits between ${baseRefName} and ${headRefName}`);
    const number = this.pulls.length + 1;
    const talk = { reviews: [], comments: [], lineComments: [] };
    this.pulls.push({ number, title, body, headRefName, baseRefName, state: 'OPEN', ...talk });
    return this.pulls[number - 1];
  }

  /** Gives nothing if they conflict. */
  mergedTree(pull: Pull) {
    const args = ['merge-tree', '--write-tree', pull.baseRefName, this.headOf(pull)];
    const { status, stdout } = spawnSync('git', args, { cwd: this.folder, env: this.env, encoding: 'utf8' });
    return status === 0 ? stdout.trim() : undefined;
  }

  merge(pull: Pull, method: 'MERGE' | 'SQUASH', expectedHead?: string) {
    const head = this.headOf(pull);
    const tree = this.mergedTree(pull);
    if (this.protection) throw new Error(this.protection);
    if (pull.state !== 'OPEN' || !tree) throw new Error('Pull Request is not mergeable');
    if (expectedHead && expectedHead !== head)
      throw new Error('Head branch was modified. Review and try the merge again.');
    const parents = [pull.baseRefName, ...(method === 'MERGE' ? [head] : [])].flatMap((it) => ['-p', it]);
    const oid = this.git('commit-tree', ...parents, '-m', `${pull.title} (#${pull.number})`, tree);
    this.git('update-ref', `refs/heads/${pull.baseRefName}`, oid);
    this.git('update-ref', `refs/pull/${pull.number}/head`, head);
    Object.assign(pull, { state: 'MERGED', mergeCommit: { oid } });
  }

  /** Reports a GitHub Actions job on the head of a pull request. With no conclusion, it still runs. */
  check(pull: Pull, conclusion?: 'SUCCESS' | 'FAILURE', log = '') {
    const job = String(this.logs.size + 1);
    this.logs.set(job, log.replace(/^/gm, '2026-01-01T00:00:00.0000000Z '));
    const status = conclusion ? 'COMPLETED' : 'IN_PROGRESS';
    const detailsUrl = `${REPOSITORY_URL}/actions/runs/1/job/${job}`;
    this.checks.set(this.headOf(pull), [
      { __typename: 'CheckRun', name: 'test', status, conclusion, detailsUrl },
    ]);
  }

  /** Adds a review, with one comment on a line. */
  review(pull: Pull, { body = '', comment, path, line, association = 'MEMBER' }) {
    const id = pull.reviews.length + 1;
    const author = { login: 'reviewer' };
    pull.reviews.push({ id: `PRR_${id}`, body, author, authorAssociation: association, state: 'COMMENTED' });
    const user = { ...author, type: 'User' };
    pull.lineComments.push({
      id,
      body: comment,
      path,
      line,
      diff_hunk: '@@ -0,0 +1 @@',
      user,
      author_association: association,
    });
  }
}
