import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** Editors are large, so every checkout shares them. */
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'agent-fleet');

export function isCached(name: string): boolean {
  return existsSync(join(cache, `${name}.complete`));
}

/** Gives the folder that `fill` filled, now or earlier. An install that was cut short starts over. */
export async function cached(name: string, fill: (folder: string) => unknown): Promise<string> {
  const folder = join(cache, name);
  if (!isCached(name)) {
    console.error(`Installing ${name} in ${cache}…`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(cache, { recursive: true });
    await fill(folder);
    writeFileSync(`${folder}.complete`, '');
  }
  return folder;
}
