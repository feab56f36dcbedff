import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { catalog } from '../../../src/adapters/catalog.ts';
import { addAccount } from '../../../src/core/accounts/add.ts';
import { withMissions } from '../../../src/core/config/edit.ts';
import { readConfigTexts } from '../../../src/core/config/files.ts';
import { parseConfig } from '../../../src/core/config/parse.ts';
import { setKey } from '../../../src/core/config/set-key.ts';
import { acceptPlan } from '../../../src/core/plan/plan.ts';
import { useScratch } from '../core/scratch.ts';

describe('additions to the config', () => {
  const newFolder = useScratch();
  let folder: string;
  const original = { ...process.env };
  beforeEach(() => {
    folder = newFolder();
    Object.assign(process.env, {
      FLEET_HOME: join(folder, 'home'),
      CLAUDE_CONFIG_DIR: join(folder, 'ambient'),
    });
  });
  afterEach(() => {
    delete process.env.FLEET_HOME;
    delete process.env.CLAUDE_CONFIG_DIR;
    Object.assign(process.env, original);
  });

  function write(path: string, text: string) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }

  it('sets a key in any usual layout', () => {
    const layouts = [
      '# Mine',
      'policy:\n',
      'policy: # Mine\n',
      'policy: {}',
      'policy: { latency: fast }',
      'policy:\r\n    latency: fast\r\n',
      'policy:\n  on_limit: "stop" # Mine\n',
      'policy:\n  on_limit:\n',
    ];
    for (const text of layouts) {
      const local = setKey(text, 'policy', 'on_limit', 'wait');
      const { on_limit, latency } = parseConfig({ local }, catalog).config?.policy ?? {};
      assert.deepEqual(
        [on_limit, latency === 'fast', local.includes('# Mine')],
        ['wait', text.includes('fast'), text.includes('# Mine')],
        local,
      );
    }
  });

  it('adds an account beside the default ship, and shares only instructions and skills', async () => {
    write('.fleet/config.yml', '');
    for (const path of [
      'CLAUDE.md',
      'skills/a/SKILL.md',
      '.credentials.json',
      'settings.json',
      'projects/a.jsonl',
    ])
      write(`ambient/${path}`, path);
    const location = {
      folder,
      checkout: folder,
      gitDir: folder,
      stateDir: folder,
      home: join(folder, 'home'),
    };
    const add = (name: string, adapter = 'claude') =>
      addAccount(location, catalog, { adapter, name, onLimit: 'wait', share: true });

    const login = join(folder, 'home/accounts/claude-code/work');
    assert.deepEqual(await add('work'), { shipId: 'claude-code-work' });
    assert.deepEqual(readdirSync(login), ['CLAUDE.md', 'skills']);
    assert.equal(readFileSync(join(login, 'skills/a/SKILL.md'), 'utf8'), 'skills/a/SKILL.md');

    await assert.rejects(add('Work'), /already a ship/);
    await assert.rejects(add('../work'), /cannot name an account/);
    await assert.rejects(add('work', 'aider'), /Aider has no sign-in/);
    const { config } = parseConfig(readConfigTexts(folder), catalog);
    assert.deepEqual(
      [config?.ships.map(({ account }) => account), config?.policy.on_limit],
      [[undefined, 'work'], 'wait'],
    );
  });

  it('puts a plan that needs a local mission in the local file', () => {
    const texts = { shared: '', local: 'missions: [{ id: mine, brief: B }]' };
    assert.equal(withMissions(texts, [{ id: 'a', brief: 'A', depends: ['Mine'] }]).file, 'local');
    assert.equal(withMissions(texts, [{ id: 'a', brief: 'A', depends: [] }]).file, 'shared');
  });

  it('accepts a plan without losing an edit that was made meanwhile', async () => {
    const missions = [{ id: 'a', brief: 'A', depends: [] }];
    const plan = {
      missions,
      file: 'shared',
      before: '',
      after: withMissions({ shared: '' }, missions).text,
    } as const;
    const edited = plan.after.replace('id: a', 'id: b');
    write('.fleet/config.yml', '');
    await assert.rejects(
      acceptPlan(folder, plan, `${edited}    depends: [c]\n`),
      /config\.yml:4:.*Unknown dependency/,
    );
    assert.deepEqual(await acceptPlan(folder, plan, edited), ['b']);
    await assert.rejects(acceptPlan(folder, plan, `# Again\n${edited}`), /has changed since/);
    assert.deepEqual(await acceptPlan(folder, plan), ['a']);
    assert.match(readConfigTexts(folder).shared ?? '', /id: b[^]*id: a/);
  });
});
