// Installs the pinned agent CLIs, unless they already match the lockfile.
import { execSync } from 'node:child_process';
import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const rig = import.meta.dirname;
const lockfile = join(rig, 'package-lock.json');
const installed = join(rig, 'node_modules', '.installed-lock.json');

if (!existsSync(installed) || !readFileSync(installed).equals(readFileSync(lockfile))) {
  console.error('Installing the agent CLIs for the test rig…');
  execSync('npm ci --no-audit --no-fund', { cwd: rig, stdio: ['ignore', process.stderr, process.stderr] });
  copyFileSync(lockfile, installed);
}
