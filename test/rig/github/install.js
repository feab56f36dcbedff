// Makes sure that the tests have the GitHub CLI: the one on PATH, or else conda-forge's, kept in .cache.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import which from 'which';

const prefix = join(import.meta.dirname, '../../../.cache/gh');

/** An older one knows no host that it has not signed in to, so it cannot be pointed at the rig's. */
function isRecent(gh) {
  const [, major, minor] = /(\d+)\.(\d+)/.exec(execFileSync(gh, ['--version'], { encoding: 'utf8' }));
  return major > 2 || minor >= 60;
}

export function findGh() {
  const found = ['gh', join(prefix, 'bin/gh')].map((name) => which.sync(name, { nothrow: true }));
  return found.find((gh) => gh && isRecent(gh));
}

if (process.argv[1] === import.meta.filename && !findGh()) {
  if (!which.sync('micromamba', { nothrow: true })) {
    console.error(
      'The tests of pull requests need gh 2.60 or later. Install it, or micromamba, and try again.',
    );
    process.exit(1);
  }
  console.error('Installing gh for the test rig…');
  execFileSync('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', 'gh'], {
    stdio: 'inherit',
  });
}
