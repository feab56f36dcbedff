import {
  appendFileSync,
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { FleetError, messageOf } from '../errors.ts';
import { shortHash } from '../files.ts';
import { tryGit } from '../git/git.ts';
import { acquireOneOf } from '../ipc/lock.ts';
import { fleetHome } from '../location.ts';
import { CONFIG_NAMES, configPath, readConfigTexts } from './files.ts';
import type { ConfigTexts } from './types.ts';

/** Reads the files, and saves those that `change` gives back, while no other Fleet process may. */
export async function changeConfig(
  folder: string,
  change: (texts: ConfigTexts) => ConfigTexts,
): Promise<void> {
  await ignoreLocalFile(folder);
  const locks = join(fleetHome(), 'config-locks', shortHash(realpathSync.native(folder)));
  const lock = await acquireOneOf(locks, fleetHome(), 1, () => {});
  try {
    const { shared, local } = change(readConfigTexts(folder));
    // In this order, a crash while a mission moves leaves it in both files rather than in neither.
    if (shared !== undefined) replaceFile(configPath(folder, 'shared'), shared);
    if (local !== undefined) replaceFile(configPath(folder, 'local'), local);
  } finally {
    lock.release();
  }
}

export function ensureLine(path: string, line: string): void {
  const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
  if (text.split(/\r?\n/).includes(line)) return;
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, `${text && !text.endsWith('\n') ? '\n' : ''}${line}\n`);
}

/** Through the repository's own exclude list, since a new .gitignore would show as a change. */
async function ignoreLocalFile(folder: string): Promise<void> {
  if ((await tryGit(folder, ['check-ignore', '--quiet', CONFIG_NAMES.local])).ok) return;
  const { ok, stdout } = await tryGit(folder, ['rev-parse', '--git-path', 'info/exclude']);
  if (ok) ensureLine(resolve(folder, stdout), `**/${CONFIG_NAMES.local}`);
}

/** In one step, keeping the file's mode and any link that leads to it. */
function replaceFile(path: string, text: string): void {
  const old = statSync(path, { throwIfNoEntry: false });
  const target = old ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(draft, text, { flush: true, mode: old?.mode });
    if (old) chmodSync(draft, old.mode);
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new FleetError(`Cannot write ${path}: ${messageOf(error)}`);
  }
}
