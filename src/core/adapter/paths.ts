import { lstatSync } from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';

/** Also as macOS and Windows would spell it. */
const gitFolder = /^(\.git[. ]*|git~1)(:.*)?$/i;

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
      return name !== '..' && !gitFolder.test(name) && !isLink;
    });
  } catch {
    return false;
  }
}
