import { rmSync, writeFileSync } from 'node:fs';
import * as esbuild from 'esbuild';
import * as rolldown from 'rolldown';
import { tsImport } from 'tsx/esm/api';
import { thirdPartyNotices } from './notices.js';

const debug = process.argv.includes('--debug');

/**
 * All that runs in Node shares chunks, so that each program loads only the code that it uses. They are
 * CommonJS, which Node loads much sooner than ES modules, and which esbuild cannot split.
 */
const programs = {
  platform: 'node',
  external: ['vscode'],
  resolve: { mainFields: ['module', 'main'] },
  experimental: { attachDebugInfo: 'none' },
  transform: { target: 'node20' },
  input: {
    fleet: 'src/cli/main.ts',
    index: 'src/index.ts',
    conformance: 'src/conformance/index.ts',
    runner: 'src/programs/runner.ts',
    probe: 'src/programs/probe.ts',
    standby: 'src/programs/standby.ts',
    // The editor loads `extension` in every window, and that loads `workbench` when there is a use for it.
    extension: 'src/extension.ts',
    workbench: 'src/views/workbench.ts',
  },
  output: {
    dir: 'dist',
    format: 'cjs',
    entryFileNames: ({ name }) => (['extension', 'workbench'].includes(name) ? '[name].cjs' : '[name].js'),
    chunkFileNames: 'chunks/[name]-[hash].js',
    // Node prints the whole line of an uncaught error, so the lines stay short.
    minify: !debug && { codegen: { removeWhitespace: false } },
    // Each file costs time to find and open, so what nearly every program needs is one file.
    codeSplitting: {
      groups: [{ name: 'common', test: /src.core.(?!config|adapter.cli|process.agent)/, minShareCount: 5 }],
    },
    comments: false,
    sourcemap: debug,
  },
};

const webviews = {
  bundle: true,
  minify: !debug,
  sourcemap: debug,
  metafile: true,
  logLevel: 'warning',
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
const [{ output }, { metafile }] = await Promise.all([rolldown.build(programs), esbuild.build(webviews)]);
writeFileSync('dist/package.json', JSON.stringify({ type: 'commonjs' }));

const bundled = [...output.flatMap(({ moduleIds = [] }) => moduleIds), ...Object.keys(metafile.inputs)];
writeFileSync('dist/ThirdPartyNotices.txt', thirdPartyNotices(bundled));

const { jsonSchema } = await tsImport('./config-reference.js', import.meta.url);
writeFileSync('dist/config.schema.json', JSON.stringify(jsonSchema()));
