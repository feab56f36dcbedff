import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { hold, say, write } from '../rig/index.ts';
import { SHIPS, TestFleet, useRig } from './harness.ts';
import { startMockModel } from './quill/mock-model.ts';

const checkout = join(import.meta.dirname, '../..');

describe('the npm package', function () {
  this.timeout(600_000);
  const rig = useRig();
  let scratch: string;
  /** A repository of the working tree as it is, with nothing built. */
  let source: string;
  /** Where the tarball is installed. */
  let packed: string;

  /** With the user's own cache, which `npm ci` filled. */
  const npm = (cwd: string, ...args: string[]) =>
    execa('npm', [...args, '--offline', '--no-audit', '--no-fund'], { cwd });

  before(async () => {
    scratch = mkdtempSync(join(tmpdir(), 'fleet-package-'));
    [source, packed] = [join(scratch, 'source'), join(scratch, 'packed')];
    const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
      cwd: checkout,
    });
    for (const path of stdout.split('\0'))
      if (path && existsSync(join(checkout, path))) cpSync(join(checkout, path), join(source, path));
    const git = execa({
      cwd: source,
      env: { HOME: scratch, GIT_CONFIG_NOSYSTEM: '1', PATH: process.env.PATH },
      extendEnv: false,
    });
    await git`git init --quiet`;
    await git`git add --all`;
    await git`git -c user.name=Test -c user.email=user@example.test commit --quiet --message Start`;

    symlinkSync(join(checkout, 'node_modules'), join(source, 'node_modules'));
    const [{ filename }] = JSON.parse((await npm(source, 'pack', '--json')).stdout);
    await npm(scratch, 'install', '--prefix', packed, join(source, filename));
  });
  after(() => rmSync(scratch, { recursive: true, force: true }));

  async function runDiamond(command: string) {
    const graph = { A: [], B: ['A'], C: ['A'], D: ['B', 'C'] };
    const missions = Object.entries(graph).map(([id, depends], index) => {
      rig.model.script(`make part ${id}`, [write(`${id}.txt`, `${id}\n`), say(`Add part ${id}`)]);
      return { id, depends, brief: `Please make part ${id}.`, agent: SHIPS[index % 2].id };
    });
    const { folder } = await rig.fleet({ ships: SHIPS, missions });
    const fleet = new TestFleet(rig.sandbox, folder, [command]);
    await fleet.ok('run');

    const parts = (await fleet.files('fleet/D')).filter((path) => path.endsWith('.txt'));
    assert.deepEqual(parts, ['A.txt', 'B.txt', 'C.txt', 'D.txt']);
  }

  /** Runs Node in a folder that has the package installed, with nothing of the checkout's but the loader. */
  function node(cwd: string, ...args: string[]) {
    if (!existsSync(join(cwd, 'node_modules')))
      symlinkSync(join(packed, 'node_modules'), join(cwd, 'node_modules'));
    return execa(process.execPath, args, { cwd, env: rig.sandbox.env, extendEnv: false });
  }

  it('runs a diamond on both agents from the tarball, with no dependencies', async () => {
    assert.deepEqual(
      readdirSync(join(packed, 'node_modules')).filter((name) => name[0] !== '.'),
      ['agent-fleet'],
    );
    await runDiamond(join(packed, 'node_modules/.bin/fleet'));
  });

  it('runs a diamond on both agents from a git URL', async () => {
    const prefix = join(scratch, 'cloned');
    await npm(scratch, 'install', '--prefix', prefix, `git+${pathToFileURL(source)}`);
    await runDiamond(join(prefix, 'node_modules/.bin/fleet'));
  });

  it('exports its API to CommonJS too', async () => {
    const { stdout } = await node(
      await rig.sandbox.createRepo(),
      '--print',
      "Object.keys(require('agent-fleet')).join(' ')",
    );
    assert.equal(
      stdout,
      'AgentError canSteer canStream createA2AAdapter defineAdapter fromFleetAdapter runFleet',
    );
  });

  describe('runFleet', () => {
    const script = (cwd: string, code: string) =>
      node(cwd, '--input-type=module', '--eval', `import { runFleet } from 'agent-fleet'; ${code}`);

    it('stops its missions on an abort', async () => {
      rig.model.script('take your time', [hold()]);
      const { folder } = await rig.fleet({ missions: [{ id: 'M1', brief: 'take your time' }] });
      const { stdout } = await script(
        folder,
        `const stop = new AbortController();
        const onSnapshot = ({ missions }) => missions[0].phase === 'agent' && stop.abort();
        const { ok, missions } = await runFleet({ signal: stop.signal, onSnapshot });
        console.log(ok, missions[0].state);`,
      );
      assert.equal(stdout, 'false stopped');
    });

    it('rejects an unknown id and an invalid config', async () => {
      const fleet = await rig.fleet({ missions: [{ id: 'M1', brief: 'Do it.' }] });
      const complaint = async (options: string) =>
        (
          await script(
            fleet.folder,
            `await runFleet(${options}).catch((error) => console.log(error.message));`,
          )
        ).stdout;
      assert.match(await complaint("{ ids: ['M7'] }"), /M7/);
      fleet.configure({ missions: [{ id: 'M1' }] });
      assert.match(await complaint(''), /config\.yml:\d+.*brief/);
    });
  });

  describe('the examples in writing-an-adapter.md', () => {
    const page = readFileSync(join(checkout, 'docs/writing-an-adapter.md'), 'utf8');
    const blocks = [...page.matchAll(/^```\w+\n(?:\/\/|#) (\S+)\n(.*?)^```/gms)];
    const withTypeScript = `--import=${import.meta.resolve('tsx')}`;
    let folder: string;
    let model: Awaited<ReturnType<typeof startMockModel>>;

    beforeEach(async () => {
      assert.equal(blocks.length, page.match(/^```\w/gm)!.length, 'Each example starts with its file name.');
      folder = await rig.sandbox.createRepo({
        ...Object.fromEntries(blocks.map(([, name, code]) => [name, code])),
        'package.json': '{ "type": "module" }',
        'mock-model.ts': readFileSync(join(import.meta.dirname, 'quill/mock-model.ts')),
      });
      symlinkSync(join(import.meta.dirname, 'quill/quill.js'), join(rig.sandbox.bin, 'quill'));
      model = await startMockModel();
      model.script(
        [
          { kind: 'write', path: 'NOTES.md', content: 'New\n' },
          { kind: 'say', text: 'Add the notes' },
        ],
        'release notes',
      );
      rig.sandbox.env.QUILL_MODEL_URL = model.url;
    });
    afterEach(() => model.stop());

    it("compile against the package's types, which refuse a mistake", async () => {
      const compilerOptions = {
        ...{ strict: true, module: 'NodeNext', noEmit: true, allowImportingTsExtensions: true },
        ...{ types: ['node'], typeRoots: [join(checkout, 'node_modules/@types')] },
      };
      rig.sandbox.write(folder, {
        'tsconfig.json': JSON.stringify({ compilerOptions }),
        'mistake.ts': `import { createA2AAdapter, runFleet } from 'agent-fleet';
          // @ts-expect-error
          createA2AAdapter({});
          // @ts-expect-error
          (await runFleet()).missions[0].state === 'asleep';`,
      });
      assert.equal((await node(folder, join(checkout, 'node_modules/typescript/bin/tsc'))).stdout, '');
    });

    it('pass the conformance suite', async () => {
      const { stdout } = await node(folder, withTypeScript, '--test-reporter=tap', 'quill.test.ts');
      assert.match(stdout, /^ok \d+ - resume: /m);
    });

    for (const adapter of ['quill.ts', 'quill-simple.ts']) {
      it(`run a mission on ${adapter} from a script`, async () => {
        const fleet = new TestFleet(rig.sandbox, folder);
        fleet.write({ '.fleet/config.yml': fleet.read('.fleet/config.yml').replace('quill.ts', adapter) });
        const { stdout, stderr } = await node(folder, withTypeScript, 'nightly.ts');

        assert.equal(stdout, 'notes is done: Add the notes');
        assert.match(stderr, /notes running/);
        assert.equal(await fleet.git('show', 'fleet/notes:NOTES.md'), 'New');
      });
    }
  });
});
