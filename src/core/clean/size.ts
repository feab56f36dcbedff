import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';

/** Follows no link. What vanishes or cannot be read on the way counts as nothing. */
export async function sizeOf(root: string): Promise<number> {
  let bytes = 0;
  // One folder at a time, so that the engine's own reads never wait behind a whole tree.
  for (const batches = [[root]]; batches.length > 0;) {
    const paths = batches.pop() ?? [];
    const stats = await Promise.all(paths.map((path) => lstat(path).catch(() => undefined)));
    for (const [index, path] of paths.entries()) {
      if (stats[index]?.isDirectory()) batches.push(await childrenOf(path));
      else bytes += stats[index]?.size ?? 0;
    }
  }
  return bytes;
}

export async function childrenOf(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
}
