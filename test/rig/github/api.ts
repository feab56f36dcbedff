import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { REPOSITORY_URL, type Pull, type Repository } from './repository.ts';

export const TOKEN = 'made-up-github-token';

/** Answers the requests that `gh` makes for Fleet. Any other is an error that names it. */
export async function answer(repository: Repository, request: IncomingMessage, response: ServerResponse) {
  const send = (status: number, body) => {
    const isText = typeof body === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json' });
    response.end(isText ? body : JSON.stringify(body));
  };
  const input = JSON.parse((await text(request)) || '{}');
  const { pathname } = new URL(request.url!);
  if (request.headers.authorization !== `token ${TOKEN}`) return send(401, { message: 'Bad credentials' });
  if (repository.isDown) return send(502, { message: 'Bad Gateway' });
  try {
    send(
      200,
      pathname === '/graphql'
        ? { data: graphql(repository, input) }
        : rest(repository, `${request.method} ${pathname}`, input),
    );
  } catch (error) {
    const { message } = error as Error;
    if (pathname === '/graphql') send(200, { errors: [{ message }] });
    else send(404, { message });
  }
}

function graphql(repository: Repository, { query, variables }) {
  const operation = /(?:query|mutation) (\w+)/.exec(query)?.[1];
  const node = (pull: Pull) => pullNode(repository, pull);
  switch (operation) {
    case 'RepositoryInfo':
      return {
        repository: {
          id: 'R_1',
          name: 'app',
          owner: { login: 'acme' },
          defaultBranchRef: { name: 'main' },
          viewerPermission: 'WRITE',
        },
      };
    // gh asks which fields this GitHub has.
    case 'PullRequest_fields':
    case 'PullRequest_fields2':
      return {};
    case 'PullRequestList':
    case 'PullRequestForBranch': {
      const branch = variables.headBranch ?? variables.headRefName;
      const nodes = repository.pulls
        .filter((it) => it.state === 'OPEN' && it.headRefName === branch)
        .map(node);
      return { repository: { pullRequests: { nodes, totalCount: nodes.length } } };
    }
    case 'PullRequestByNumber':
      return { repository: { pullRequest: node(repository.pulls[variables.pr_number - 1]) } };
    case 'PullRequestCreate':
      return { createPullRequest: { pullRequest: node(repository.open(variables.input)) } };
    case 'PullRequestMerge': {
      const { pullRequestId, mergeMethod, expectedHeadOid } = variables.input;
      repository.merge(repository.pulls[Number(pullRequestId.slice(3)) - 1], mergeMethod, expectedHeadOid);
      return { mergePullRequest: { clientMutationId: '' } };
    }
    default:
      throw new Error(`The rig does not know this query: ${query.replace(/\s+/g, ' ')}`);
  }
}

function rest(repository: Repository, route: string, input) {
  const id = /\d+/.exec(route)?.[0] ?? '';
  const pull = repository.pulls[Number(id) - 1];
  switch (route.replace(id, ':id')) {
    case 'GET /repos/acme/app/pulls/:id/comments':
      return pull.lineComments;
    case 'GET /repos/acme/app/actions/jobs/:id/logs':
      return repository.logs.get(id);
    case 'PATCH /repos/acme/app/pulls/:id': {
      const { base = pull.baseRefName, ...description } = input;
      return Object.assign(pull, description, { baseRefName: base });
    }
    default:
      throw new Error(`The rig does not know this request: ${route}`);
  }
}

function pullNode(repository: Repository, pull: Pull) {
  const oid = repository.headOf(pull);
  const checks = repository.checks.get(oid);
  return {
    ...pull,
    id: `PR_${pull.number}`,
    url: `${REPOSITORY_URL}/pull/${pull.number}`,
    headRefOid: oid,
    headRepositoryOwner: { login: 'acme' },
    isCrossRepository: false,
    mergeStateStatus: repository.mergedTree(pull) ? 'CLEAN' : 'DIRTY',
    reviews: { nodes: pull.reviews },
    comments: { nodes: pull.comments },
    commits: { nodes: [{ commit: { oid } }] },
    statusCheckRollup: {
      nodes: [{ commit: { statusCheckRollup: checks && { contexts: { nodes: checks } } } }],
    },
  };
}
