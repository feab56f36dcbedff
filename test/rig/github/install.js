// Makes sure that the tests have the GitHub CLI: the one on PATH, or else conda-forge's, kept in .cache.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import which from 'which';

const prefix = join(import.meta.dirname, '../../../.cache/gh');

export function findGh() {
  return which.sync('gh', { nothrow: true }) ?? which.sync(join(prefix, 'bin/gh'), { nothrow: true });
}

if (process.argv[1] === import.meta.filename && !findGh()) {
  if (!which.sync('micromamba', { nothrow: true })) {
    console.error('The tests of pull requests need gh. Install it, or micromamba, and try again.');
    process.exit(1);
  }
  console.error('Installing gh for the test rig…');
  execFileSync('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', 'gh'], {
    stdio: 'inherit',
  });
}
