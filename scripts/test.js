// npm test [-- <mocha arguments>]
// Installs and builds all that the tests need, and then runs them with no network but loopback.
import './bootstrap.js';

const { execa } = await import('execa');
const run = execa({ stdio: 'inherit', preferLocal: true });

const chosen = process.argv.slice(2);
const everything = ['unit', 'agents', 'fleet', 'editor'].map((suite) => `test/${suite}/**/*.test.ts`);

await run`node test/rig/install.js`;
await run`node test/rig/github/install.js`;
await run`tsx test/rig/editor/install.ts`;
const mocha = ['mocha', '--reporter', './test/reporter.cjs', ...(chosen.length > 0 ? chosen : everything)];
const { exitCode } = await run({ reject: false })`node test/rig/offline.js ${mocha}`;
process.exitCode = exitCode ?? 1;
