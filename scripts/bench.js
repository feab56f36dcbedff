// npm run bench [-- <name>…]
// Fetches what the benchmarks need, and then runs them with no network but loopback.
import './bootstrap.js';

const { execa } = await import('execa');
const run = execa({ stdio: 'inherit', preferLocal: true });

await run`node test/rig/install.js`;
await run`tsx test/rig/editor/install.ts`;
await run`tsx test/bench/fill-npm-cache.ts`;
await run`node test/rig/offline.js tsx test/bench/main.ts ${process.argv.slice(2)}`;
