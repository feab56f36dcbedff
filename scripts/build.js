import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { tsImport } from 'tsx/esm/api';
import { thirdPartyNotices } from './notices.js';

const debug = process.argv.includes('--debug');
const common = { bundle: true, minify: !debug, sourcemap: debug, outdir: 'dist', logLevel: 'warning' };
const node = { ...common, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

/** Programs share chunks, so that each loads only the code that it uses. */
const programs = {
  ...node,
  format: 'esm',
  splitting: true,
  // Node prints the whole line of an uncaught error.
  lineLimit: 160,
  chunkNames: 'chunks/[name]-[hash]',
  entryPoints: {
    fleet: 'src/cli/main.ts',
    index: 'src/index.ts',
    conformance: 'src/conformance/index.ts',
    runner: 'src/programs/runner.ts',
    probe: 'src/programs/probe.ts',
    standby: 'src/programs/standby.ts',
  },
  // Bundled CommonJS libraries still call require() for Node's own modules.
  banner: {
    js: "import{createRequire as $require}from'node:module';const require=$require(import.meta.url);",
  },
};

/** The editor loads `extension` in every window, and that loads `workbench` when there is a use for it. */
const extension = {
  ...node,
  format: 'cjs',
  external: ['vscode'],
  outExtension: { '.js': '.cjs' },
  entryPoints: { extension: 'src/extension.ts', workbench: 'src/views/workbench.ts' },
};

const webviews = {
  ...common,
  target: 'es2023',
  outdir: 'dist/webview',
  loader: { '.ttf': 'file' },
  entryPoints: {
    graph: 'src/views/webview/graph/main.tsx',
    race: 'src/views/webview/race/main.tsx',
    mission: 'src/views/webview/mission/main.tsx',
    'new-mission': 'src/views/webview/new-mission/main.tsx',
    quota: 'src/views/webview/quota/main.tsx',
    style: 'src/views/webview/styles/index.css',
  },
};

rmSync('dist', { recursive: true, force: true });
const built = await Promise.all(
  [programs, extension, webviews].map((options) => build({ ...options, metafile: true })),
);
writeFileSync('dist/ThirdPartyNotices.txt', thirdPartyNotices(built.map(({ metafile }) => metafile)));

const { jsonSchema } = await tsImport('./config-reference.js', import.meta.url);
writeFileSync('dist/config.schema.json', JSON.stringify(jsonSchema()));
