import { cpSync, existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseEnv } from 'node:util';
import { gitList, tryGit } from '../git/git.ts';
import type { FleetLocation } from '../location.ts';
import { fileSignature, isUntouched } from './signature.ts';
import { readStamp, updateStamp } from './stamp.ts';

const LIST = '.worktreeinclude';

/** Copies in the ignored files that `.worktreeinclude` matches. A copy that was edited since is left alone. */
export async function copyIncluded(location: FleetLocation, worktree: string): Promise<void> {
  const paths = await listIncluded(location);
  if (paths.length === 0) return;
  const included = {
    ...Object.fromEntries(paths.map((path) => [path, 'absent'])),
    ...readStamp(worktree)?.included,
  };
  // Noted first, so that not even a crash leaves a copy that Fleet would commit.
  updateStamp(worktree, { included });
  for (const path of paths) {
    const copy = join(worktree, path);
    if (existsSync(copy) && !isUntouched(worktree, path, included)) continue;
    cpSync(join(location.checkout, path), copy, { dereference: true, recursive: true });
    included[path] = fileSignature(worktree, path);
  }
  updateStamp(worktree, { included });
}

/** The variables of each env file that was copied in. */
export function includedVariables(worktree: string): NodeJS.Dict<string>[] {
  return Object.keys(readStamp(worktree)?.included ?? {})
    .filter((path) => /^\.env|\.env$/.test(basename(path)) && existsSync(join(worktree, path)))
    .map((path) => parseEnv(readFileSync(join(worktree, path), 'utf8')) as NodeJS.Dict<string>);
}

async function listIncluded({ checkout, folder }: FleetLocation): Promise<string[]> {
  const paths = new Set<string>();
  for (const root of new Set([checkout, folder])) {
    if (!existsSync(join(root, LIST))) continue;
    const matching = [
      'ls-files',
      '-z',
      '--full-name',
      '--others',
      '--ignored',
      `--exclude-per-directory=${LIST}`,
    ];
    const input = (await gitList(root, matching)).join('\0');
    const { stdout } = await tryGit(checkout, ['check-ignore', '-z', '--stdin'], { input });
    for (const path of stdout.split('\0')) if (path && existsSync(join(checkout, path))) paths.add(path);
  }
  return [...paths];
}
