import { replace, say, shell, shellWithApproval, think, write } from '../index.ts';
import type { Sandbox, ScriptedModel, Step } from '../index.ts';

const CONFIG = `# A sample. The agents are the real Claude Code and Codex, but their model is a script
# on this machine: it needs no account, and it knows only the missions below.
ships:
  - id: claude
    adapter: claude-code
    slots: 2
  - id: codex
    adapter: codex

verify: npm test

missions:
  - id: limiter
    brief: Write a sliding-window rate limiter, with no dependencies.
  - id: login
    brief: Limit the login route to five attempts a minute for each account.
    depends: [limiter]
  - id: tests
    brief: Test the limiter at the edges of its window.
    agent: codex
    depends: [limiter]
  - id: docs
    brief: Document the limits for people who call the API.
    depends: [limiter]
  - id: release
    brief: Prepare version 1.1.0 and its changelog.
    agent: codex
    depends: [login, tests, docs]
`;

const FILES = {
  '.fleet/config.yml': CONFIG,
  '.fleet/.gitignore': 'config.local.yml\n',
  'README.md': `# Sample shop

Open **Fleet** in the activity bar, press F1, and run **Fleet: Run All**.

The agents are the real Claude Code and Codex, but their model is a script on this machine.
It needs no account, it knows only the missions in \`.fleet/config.yml\`, and its quota and tokens are made up.
This folder is deleted when \`npm start\` ends.
`,
  'package.json': `{\n  "name": "shop",\n  "version": "1.0.0",\n  "type": "module",\n  "scripts": { "test": "node --test" }\n}\n`,
  'src/login.js': `export function login(accounts, { name, password }) {
  const account = accounts.get(name);
  if (!account?.accepts(password)) return { status: 401 };
  return { status: 200, session: account.openSession() };
}
`,
};

const LIMITER = `export function createLimiter({ limit, windowMs }) {
  const attempts = new Map();
  return (key, now = Date.now()) => {
    const recent = (attempts.get(key) ?? []).filter((time) => now - time < windowMs);
    if (recent.length >= limit) return false;
    attempts.set(key, [...recent, now]);
    return true;
  };
}
`;

const LIMITER_TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createLimiter } from '../src/limiter.js';

test('refuses until the window has passed', () => {
  const allows = createLimiter({ limit: 1, windowMs: 1000 });
  assert.deepEqual([0, 999, 1000].map((now) => allows('a', now)), [true, false, true]);
});
`;

const LOGIN = 'export function login(accounts, { name, password }) {';

/** Slow enough to watch. */
const tell = (text: string): Step => say(text, { delayMs: 250 });

const SCRIPTS: Record<string, Step[]> = {
  'sliding-window rate limiter': [
    think('A fixed window lets twice the limit through at its boundary. Keeping the times avoids that.'),
    tell(
      "I'll keep the recent attempts for each key, and take the time as an argument so that tests need no clock.",
    ),
    write('src/limiter.js', LIMITER),
    tell(
      'Add a sliding-window rate limiter\n\n`createLimiter` in `src/limiter.js` says whether a key may try again.',
    ),
  ],
  'five attempts a minute': [
    tell(
      'The check belongs **before** the password test in `src/login.js`, so that a locked account gives nothing away.',
    ),
    replace(
      'src/login.js',
      LOGIN,
      `import { createLimiter } from './limiter.js';\n\nconst allows = createLimiter({ limit: 5, windowMs: 60_000 });\n\n${LOGIN}\n  if (!allows(name)) return { status: 429 };`,
    ),
    shell('npm test'),
    tell("No test covers the route yet, so I'll try six bad logins in a row. The last should get `429`."),
    shellWithApproval(
      `node -e "import('./src/login.js').then(({ login }) => { for (const n of '123456') console.log(n, login(new Map(), { name: 'a' })) })"`,
    ),
    tell(
      'Limit logins to five a minute\n\nThe sixth attempt on an account gets `429`, whatever the password.',
    ),
  ],
  'edges of its window': [
    tell('The edges are the last millisecond inside the window and the first one after it.'),
    write('test/limiter.test.js', LIMITER_TEST),
    shell('npm test'),
    tell('Test the limiter at the edges of its window'),
  ],
  'people who call the API': [
    tell('Callers need to know the limit, what it counts, and what they get back.'),
    write(
      'docs/limits.md',
      '# Limits\n\nAn account may try to log in five times a minute. After that it gets `429`.\n',
    ),
    tell(
      'Document the login limit\n\n| Route | Limit | Then |\n|---|---|---|\n| login | 5 a minute | `429` |',
    ),
  ],
  'version 1.1.0': [
    tell('This worktree holds the work of all three missions, so the changelog can cover them together.'),
    replace('package.json', '  "version": "1.0.0",', '  "version": "1.1.0",'),
    write(
      'CHANGELOG.md',
      '# Changelog\n\n## 1.1.0\n\n- Logins are limited to five a minute for each account.\n',
    ),
    shell('npm test'),
    tell('Prepare version 1.1.0'),
  ],
};

/** Makes the repository that `npm start` opens, and teaches the model its missions. */
export function createSample(sandbox: Sandbox, model: ScriptedModel): Promise<string> {
  for (const [phrase, steps] of Object.entries(SCRIPTS)) model.script(phrase, steps);
  const inHours = (hours: number): Date => new Date(Date.now() + hours * 3_600_000);
  model.setQuota(sandbox.logins['claude-code'], { usedPercent: 35, resetAt: inHours(3) });
  model.setQuota(sandbox.logins.codex, { usedPercent: 60, resetAt: inHours(4) });
  return sandbox.createRepo(FILES, 'sample-with-scripted-model');
}
