import assert from 'node:assert/strict';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { REMOTE_URL, startGitHub } from '../rig/github/index.ts';
import { eventually } from '../rig/index.ts';
import { expectExit, useRig } from './harness.ts';

/** Runs each `$ command` line of its prompt, and replies with the `> text` lines. */
const AGENT = `
import { execSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { defineAdapter } from 'agent-fleet';
export default defineAdapter({
  vendor: 'shell',
  capabilities: { resume: true },
  async runTurn({ prompt, cwd, emit }) {
    appendFileSync(process.env.HOME + '/prompts', JSON.stringify(prompt) + '\\n');
    emit({ type: 'session', conversationId: 'only' });
    for (const [, command] of prompt.matchAll(/^\\$ (.+)/gm)) execSync(command, { cwd });
    emit({ type: 'text', text: prompt.match(/(?<=^> ).+/gm)?.join('\\n') ?? 'Do the work' });
  },
});`;

describe('pull requests', function () {
  this.timeout(300_000);
  const rig = useRig({ installed: [] });
  const ships = [{ id: 'shell', adapter: './agent.mjs', permissions: 'full', slots: 2 }];
  let github: Awaited<ReturnType<typeof startGitHub>>;
  afterEach(() => github.stop());

  async function setUp(missions, merge = {}, files = {}) {
    const config = { ships, verify: 'test ! -f broken', merge: { mode: 'pr', ...merge }, missions };
    const fleet = await rig.fleet(config, { 'agent.mjs': AGENT, ...files });
    github = await startGitHub(rig.sandbox, fleet.folder);
    return Object.assign(fleet, { config });
  }
  const adding = (id, more = {}) => ({ id, brief: `$ echo ${id} >> log.txt`, ...more });
  const pulls = () => github.pulls.map((it) => `${it.headRefName} > ${it.baseRefName} ${it.state}`);
  const branches = () => github.git('branch', '--format=%(refname:short)');
  const prompts = () => readFileSync(join(rig.sandbox.home, 'prompts'), 'utf8').trim().split('\n');

  it('stacks, retargets and squashes in order, and leaves the local target alone', async () => {
    rig.sandbox.env.DEPLOY_TOKEN = 'made-up-deploy-token';
    const brief =
      '$ echo A >> log.txt\n> --draft $(touch x) made-up-deploy-token\n> It adds a line. Closes #12 ```';
    const empty = { id: 'E', brief: 'Look around', allow_empty: true, depends: 'A' };
    const fleet = await setUp(
      [{ id: 'A', brief }, empty, adding('B', { depends: 'E' }), adding('C', { depends: 'B' })],
      { method: 'squash' },
    );
    const start = await fleet.git('rev-parse', 'main');

    assert.match(await fleet.ok('run', 'B'), /acme\/app\/pull\/2 \(open\)/);
    assert.deepEqual(pulls(), ['fleet/A > main OPEN', 'fleet/B > fleet/A OPEN']);
    assert.equal(github.pulls[0].title, '--draft $(touch x) •••');
    assert.match(
      github.pulls[0].body,
      /^````\nIt adds a line\. Refs #12 ```\n````\n[^]*echo A[^]*Fleet-Mission: A /,
    );
    assert.doesNotMatch(github.pulls[0].body, /made-up/);
    assert.match(github.git('log', '-1', '--format=%b', 'fleet/A'), /^It adds a line\. Refs #12/);

    const asked = github.requests.length;
    rig.sandbox.write((await fleet.mission('B')).worktree, { 'by-hand.md': 'mine\n' });
    assert.equal(github.requests.length, asked, 'fleet status asks GitHub nothing');
    await fleet.ok('merge', 'B');
    assert.deepEqual(pulls(), ['fleet/A > main MERGED', 'fleet/B > main MERGED']);
    assert.equal(github.git('rev-list', '--count', 'main'), '3');
    assert.equal(github.git('show', 'main:by-hand.md'), 'mine');

    await fleet.ok('run');
    assert.equal(github.git('show', 'fleet/C:log.txt'), 'A\nB\nC');
    assert.equal(github.git('rev-list', '--count', 'main..fleet/C'), '1');
    assert.equal(await fleet.git('rev-parse', 'main'), start);
    assert.equal(prompts().length, 4, 'no agent was needed to catch up');
  });

  it('holds a merge for the checks, sends feedback once, and merges only the verified commit', async () => {
    const fleet = await setUp([adding('A')], { ci_required: true });
    await fleet.ok('run');
    const [pull] = github.pulls;
    github.check(pull, 'FAILURE', '\x1b[31mexpected 2 lines\x1b[0m\n##[error]Exit code 1\nCleaning up');
    github.review(pull, {
      body: 'Nearly there',
      comment: '$ echo fixed >> log.txt',
      path: 'log.txt',
      line: 1,
    });
    github.review(pull, {
      body: 'A stranger',
      comment: 'A stranger',
      path: 'log.txt',
      line: 1,
      association: 'NONE',
    });
    assert.match(await fleet.fails(1, 'merge'), /Its checks failed/);
    const url = 'http://github.localhost/acme/app/pull/1';
    assert.deepEqual((await fleet.mission('A')).pullRequest, {
      number: 1,
      url,
      state: 'open',
      checks: 'failing',
      feedback: 3,
    });

    await fleet.ok('feedback', 'A');
    assert.match(prompts()[1], /\\nexpected 2 lines.*Nearly there.*log\.txt:1/);
    assert.doesNotMatch(prompts()[1], /stranger|Cleaning up/);
    assert.equal(github.git('show', 'fleet/A:log.txt'), 'A\nfixed');
    assert.match(await fleet.fails(1, 'feedback', 'A'), /no failed check or review comment that is new/);

    const verified = github.headOf(pull);
    const foreign = github.git('commit-tree', '-p', verified, '-m', 'Not verified', `${verified}^{tree}`);
    github.git('update-ref', 'refs/heads/fleet/A', foreign);
    github.check(pull, 'SUCCESS');
    assert.match(await fleet.fails(1, 'merge'), /has commits that Fleet did not push/);
    assert.match(
      await fleet.fails(1, 'resume', 'A', '$ git commit --amend -m Reworded'),
      /has commits that Fleet did not push/,
    );
    assert.equal(github.headOf(pull), foreign);

    github.git('update-ref', 'refs/heads/fleet/A', verified);
    await fleet.ok('pr');
    assert.equal(github.git('log', '-1', '--format=%s', 'fleet/A'), 'Reworded');
    github.check(pull);
    const merging = fleet.start('merge');
    await fleet.until('A', { landing: 'queued', reason: 'Waits for its checks' });
    github.isDown = true;
    await eventually(async () => (await fleet.mission('A')).reason.includes('502'));
    assert.equal((await fleet.mission('A')).landing, 'queued');
    github.isDown = false;
    github.check(pull, 'SUCCESS');
    await expectExit(0, merging);
    assert.deepEqual(pulls(), ['fleet/A > main MERGED']);
  });

  it('says merged only when GitHub does, also for a merge made there, and across a crash', async () => {
    const fleet = await setUp([adding('A'), adding('B', { depends: 'A' })]);
    await fleet.ok('run');
    github.protection = 'At least 1 approving review is required.';
    assert.match(await fleet.fails(1, 'merge'), /approving review is required[^]*Waits for A to be merged/);
    await fleet.git('merge', '--quiet', 'fleet/A');
    assert.equal((await fleet.mission('A')).state, 'done');
    assert.equal(branches(), 'fleet/A\nfleet/B\nmain');

    await fleet.ok('stop', '--all');
    github.protection = undefined;
    github.merge(github.pulls[0], 'SQUASH');
    await fleet.ok('pr');
    assert.equal((await fleet.mission('A')).state, 'merged');
    assert.deepEqual(pulls(), ['fleet/A > main MERGED', 'fleet/B > main OPEN']);
    assert.match(github.git('diff', 'main...fleet/B'), /\n A\n\+B$/);

    // A wrapper holds gh's answer back, so that the merge is made and not yet recorded.
    const [real, made] = [join(rig.sandbox.root, 'gh'), join(rig.sandbox.home, 'made')];
    renameSync(join(rig.sandbox.bin, 'gh'), real);
    rig.sandbox.write(rig.sandbox.bin, {
      gh: `#!/bin/sh\n${real} "$@" || exit\nif [ "$2" = merge ]; then echo >> ${made}; exec sleep 600; fi\n`,
    });
    const merging = fleet.start('merge');
    await eventually(() => existsSync(made));
    merging.kill('SIGKILL');
    await merging;
    const { pid } = (await rig.sandbox.processes()).findLast(({ command }) => command.includes('runner.js'))!;
    process.kill(pid, 'SIGKILL');
    await fleet.ok('pr');
    assert.equal((await fleet.mission('B')).state, 'merged');
    assert.equal(readFileSync(made, 'utf8'), '\n');
    assert.equal(github.git('show', 'main:log.txt'), 'A\nB');
  });

  it('opens a new pull request for a commit that a merge on GitHub overtook', async () => {
    const fleet = await setUp([adding('A')]);
    await fleet.ok('run');
    const [pull] = github.pulls;
    const reviewed = github.headOf(pull);
    await fleet.ok('resume', 'A', '$ echo later >> log.txt');
    const pushed = github.headOf(pull);
    github.git('update-ref', 'refs/heads/fleet/A', reviewed);
    github.merge(pull, 'MERGE');
    github.git('update-ref', 'refs/heads/fleet/A', pushed);

    await fleet.ok('pr');
    assert.equal((await fleet.mission('A')).state, 'done');
    assert.deepEqual(pulls(), ['fleet/A > main MERGED', 'fleet/A > main OPEN']);
    await fleet.ok('merge');
    assert.equal(github.git('show', 'main:log.txt'), 'A\nlater');
  });

  it('verifies a branch with the target before it merges', async () => {
    const verify = { command: 'test ! -f a -o ! -f b', retries: 0 };
    const fleet = await setUp(['a', 'b'].map((id) => ({ id, brief: `$ echo ${id} > ${id}`, verify })));
    await fleet.ok('run');
    await fleet.fails(1, 'merge');
    assert.equal((await fleet.mission('b')).state, 'failed');
    assert.deepEqual(pulls().sort(), ['fleet/a > main MERGED', 'fleet/b > main OPEN']);
  });

  it('pushes what an agent mended in a catch-up, and merges it only when asked again', async () => {
    const verify = `test ! -f a -o ! -f b -o -f mended || { printf '\\n$ touch mended\\n'; exit 1; }`;
    const fleet = await setUp(['a', 'b'].map((id) => ({ id, brief: `$ echo ${id} > ${id}`, verify })));
    await fleet.ok('run');
    await fleet.ok('merge', 'a');
    assert.match(await fleet.fails(1, 'merge'), /Its agent worked on it to catch up with main\. Review/);
    assert.deepEqual(pulls().sort(), ['fleet/a > main MERGED', 'fleet/b > main OPEN']);
    assert.equal(github.git('diff', '--name-only', 'main', 'fleet/b'), 'b\nmended');
    await fleet.ok('merge');
    assert.equal(github.git('diff', 'main', 'fleet/b'), '');
  });

  it("guards every agent's start-up files once a mission has been back to its agent", async () => {
    const fleet = await setUp([adding('A'), { id: 'B', brief: '$ echo {} > .mcp.json' }]);
    await fleet.ok('run');
    assert.match(await fleet.fails(1, 'merge'), /Only a person may merge a change to \.mcp\.json/);
    await fleet.ok('merge', 'B');
  });

  it('calls off a push that is stopped, and keeps a stack whole through an update', async () => {
    const fleet = await setUp([adding('A'), adding('B', { depends: 'A' })]);
    const [hook, reached] = ['.git/hooks/pre-push', join(rig.sandbox.home, 'reached')];
    fleet.write({ [hook]: `#!/bin/sh\necho > ${reached}; exec sleep 600\n` });
    const running = fleet.start('run');
    await eventually(() => existsSync(reached));
    await fleet.until('B', { landing: 'queued' });
    await fleet.ok('stop', 'A');
    await expectExit(1, running);
    rmSync(join(fleet.folder, hook));
    await fleet.ok('run');
    assert.match((await fleet.mission('A')).reason, /Its push was stopped/);
    assert.match(await fleet.fails(1, 'update', 'B'), /Waits for the pull request of A/);
    assert.equal(branches(), 'main');

    await fleet.ok('pr');
    await fleet.ok('update', 'B');
    assert.deepEqual(pulls(), ['fleet/A > main OPEN', 'fleet/B > fleet/A OPEN']);
    assert.equal(github.git('show', 'fleet/B:log.txt'), 'A\nB');
  });

  it('names what keeps work from GitHub, and pushes nothing that must stay here', async () => {
    const marked = { id: 'M', brief: String.raw`$ printf '<<<<<<< a\n=======\n>>>>>>> b\n' > m.txt` };
    const leaking = { id: 'L', brief: '$ git add -f .env && git commit -m Oops && echo > l.txt' };
    const missions = [adding('A'), marked, leaking, adding('D', { depends: 'M' })];
    const fleet = await setUp(
      missions,
      { mode: 'manual' },
      { '.gitignore': '.env\n', '.worktreeinclude': '.env\n' },
    );
    fleet.write({ '.env': 'KEY=made-up-key\n' });
    await fleet.ok('run', 'A');
    await fleet.ok('pr');
    assert.deepEqual(github.requests, []);

    fleet.configure({ ...fleet.config, merge: { mode: 'pr' } });
    await fleet.git('remote', 'remove', 'origin');
    assert.match(await fleet.fails(1, 'pr'), /has no remote/);
    await fleet.git('remote', 'add', 'origin', REMOTE_URL);
    const [gh, away] = [join(rig.sandbox.bin, 'gh'), join(rig.sandbox.root, 'gh')];
    renameSync(gh, away);
    assert.match(await fleet.fails(1, 'pr'), /gh is not on PATH/);
    renameSync(away, gh);
    const { GH_TOKEN: token } = rig.sandbox.env;
    rig.sandbox.env.GH_TOKEN = '';
    assert.match(await fleet.fails(1, 'pr'), /gh is not signed in/);
    rig.sandbox.env.GH_TOKEN = token;
    rig.sandbox.write(github.folder, { 'hooks/pre-receive': '#!/bin/sh\necho No pushes today; exit 1\n' });
    assert.match(await fleet.fails(1, 'pr'), /push to origin failed: remote: No pushes today/);
    assert.equal(branches(), 'main');

    rmSync(join(github.folder, 'hooks/pre-receive'));
    await fleet.ok('pr');
    const report = await fleet.fails(1, 'run');
    for (const reason of [
      /conflict markers, in m\.txt/,
      /copied in: \.env/,
      /Waits for the pull request of M/,
    ])
      assert.match(report, reason);
    assert.equal(branches(), 'fleet/A\nmain');

    fleet.configure({
      ...fleet.config,
      merge: { mode: 'pr' },
      missions: [{ id: 'A', brief: '$ echo > other.txt\n> Start again' }],
    });
    await fleet.ok('run');
    assert.deepEqual([github.pulls.length, github.pulls[0].title], [1, 'Start again']);
    assert.equal(github.git('diff', '--name-only', 'main', 'fleet/A'), 'other.txt');
  });
});
