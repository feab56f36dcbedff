import { git, gitFailure, gitList, tryGit } from './git.ts';

const DEFAULT_SIZE = 7;
/** `git grep` takes paths only as arguments, and Windows allows those 32,767 characters. */
const PATHS_PER_CALL = 100;

/** The files that have more conflict markers in `tip` than in `base`. */
export async function withNewMarkers(cwd: string, base: string, tip: string): Promise<string[]> {
  // Git's own `diff --check` skips a file marked `-diff`, as lockfiles often are, though it merges as text.
  const search = ['diff-tree', '-r', '-z', '--name-only', '--text', `-G${marker('1,')}`];
  const suspects = await gitList(cwd, [...search, base, tip]);
  const [before, after] = await Promise.all([
    countMarkers(cwd, suspects, base),
    countMarkers(cwd, suspects, tip),
  ]);
  return suspects.filter((file) => (after.get(file) ?? 0) > (before.get(file) ?? 0));
}

/** Counts in the commit if one is given, and otherwise on disk. A file with none is left out. */
export async function countMarkers(
  cwd: string,
  files: readonly string[],
  commit?: string,
): Promise<Map<string, number>> {
  const grep = ['--literal-pathspecs', 'grep', '--no-color', '--no-recurse-submodules', '-czE'];
  const counts = new Map<string, number>();
  for (const [size, paths] of await byMarkerSize(cwd, files)) {
    while (paths.length > 0) {
      const where = [...(commit ? [commit] : []), '--', ...paths.splice(0, PATHS_PER_CALL)];
      const { fatal, stdout, stderr } = await tryGit(cwd, [...grep, marker(`${size}`), ...where]);
      if (fatal) throw gitFailure('grep', stderr);
      for (const [, name = '', count] of stdout.matchAll(/([^\0]+)\0(\d+)\n?/g))
        counts.set(commit ? name.slice(commit.length + 1) : name, Number(count));
    }
  }
  return counts;
}

/** The attribute `conflict-marker-size` gives longer markers to a file that itself shows the usual ones. */
async function byMarkerSize(cwd: string, files: readonly string[]): Promise<Map<number, string[]>> {
  const groups = new Map<number, string[]>();
  if (files.length === 0) return groups;
  const input = files.map((file) => `${file}\0`).join('');
  const answer = await git(cwd, ['check-attr', '-z', '--stdin', 'conflict-marker-size'], { input });
  for (const [, file = '', value] of answer.matchAll(/([^\0]+)\0[^\0]+\0([^\0]*)\0/g)) {
    const size = Number(value) > 0 ? Number(value) : DEFAULT_SIZE;
    groups
      .set(size, groups.get(size) ?? [])
      .get(size)
      ?.push(file);
  }
  return groups;
}

function marker(size: string): string {
  return `^(<{${size}}|>{${size}}) `;
}
