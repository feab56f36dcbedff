import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { NPM_CACHE, PROJECT } from './repositories.ts';

const cwd = join(NPM_CACHE, '../bench-project');
cpSync(PROJECT, cwd, { recursive: true });
await execa({ cwd })`npm ci --cache ${NPM_CACHE} --no-audit --no-fund`;
rmSync(cwd, { recursive: true });
