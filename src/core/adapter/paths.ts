import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

/** Also as macOS and Windows would spell it. */
const GIT_FOLDER = /^(\.git[. ]*|git~1)(:.*)?$/i;

/** Whether writing to `path` changes a plain file under `folder`: not outside, in `.git`, or through a link. */
export function isPlainlyInside(folder: string, path: string): boolean {
  // After a link, `..` leads elsewhere than it reads.
  if (path.split(/[\\/]/).includes('..')) return false;
  const route = relative(folder, resolve(folder, path));
  if (!route || isAbsolute(route)) return false;
  let reached = folder;
  try {
    return route.split(sep).every((name) => {
      reached = join(reached, name);
      const isLink = lstatSync(reached, { throwIfNoEntry: false })?.isSymbolicLink();
      return name !== '..' && !GIT_FOLDER.test(name) && !isLink;
    });
  } catch {
    return false;
  }
}

/** `folder` and those above it, up to the top of its worktree. Outside any, only `folder`. */
export function foldersUpToRoot(folder: string): string[] {
  const folders: string[] = [];
  for (let at = folder; at !== folders.at(-1); at = dirname(at)) {
    folders.push(at);
    if (existsSync(join(at, '.git'))) return folders;
  }
  return [folder];
}

export function worktreeRoot(folder: string): string {
  return foldersUpToRoot(folder).at(-1) ?? folder;
}

/** The text of a settings file that may not be there. */
export function readIfThere(path: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'utf8') : '';
}
