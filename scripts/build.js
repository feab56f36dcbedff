import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { tsImport } from 'tsx/esm/api';

const common = { bundle: true, minify: true, outdir: 'dist', logLevel: 'warning' };
const node = { ...common, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

/** Programs share chunks, so that each loads only the code that it uses. */
const programs = {
  ...node,
  format: 'esm',
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  entryPoints: {
    fleet: 'src/cli/main.ts',
    runner: 'src/programs/runner.ts',
    probe: 'src/programs/probe.ts',
    standby: 'src/programs/standby.ts',
  },
  // Bundled CommonJS libraries still call require() for Node's own modules.
  banner: {
    js: "import{createRequire as $require}from'node:module';const require=$require(import.meta.url);",
  },
};

rmSync('dist', { recursive: true, force: true });
await Promise.all([programs].map((options) => build(options)));

const { jsonSchema } = await tsImport('./config-reference.js', import.meta.url);
writeFileSync('dist/config.schema.json', JSON.stringify(jsonSchema()));
