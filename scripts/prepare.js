// Builds the npm package, which npm also does when it installs from a git URL.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

// In a global install, npm puts the build tools among the global packages instead of here.
if (!existsSync('node_modules/esbuild'))
  run('npm install --global=false --prefix . --include=dev --ignore-scripts --no-save');

run('node scripts/build.js');
run('node node_modules/typescript/bin/tsc -p tsconfig.types.json');
