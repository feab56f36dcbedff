import { existsSync, readFileSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import ignore from 'ignore';
import { listSome } from '../format.ts';
import { gitList } from '../git/git.ts';
import { listIgnored } from '../git/status.ts';
import type { FleetLocation } from '../location.ts';

const LIST = '.worktreeinclude';

/** A `.worktreeinclude`, at the checkout's root or beside `.fleet/`. */
interface IncludeList {
  /** Its folder as git would name it, with the slash. */
  prefix: string;
  patterns: string[];
}

/** The ignored files of the user's checkout that a list matches, by path from the root. */
export async function listIncluded(location: FleetLocation): Promise<string[]> {
  const lists = readLists(location);
  return lists.length > 0 ? select(location, lists, await listIgnored(location.checkout)) : [];
}

/** Warns of entries that match nothing, and of env files that no worktree gets. */
export async function reviewIncluded(location: FleetLocation): Promise<string[]> {
  const lists = readLists(location);
  const ignored = await listIgnored(location.checkout);
  const included = await select(location, lists, ignored);
  const unmatched = lists.flatMap(({ prefix, patterns }) =>
    patterns.filter((it) => !it.startsWith('!') && !included.some(matcher({ prefix, patterns: [it] }))),
  );
  // To name a file with "!" says that it is left behind on purpose.
  const named = lists.map(({ prefix, patterns }) =>
    matcher({ prefix, patterns: patterns.map((it) => it.replace(/^!/, '')) }),
  );
  const own = prefixOf(location, location.folder);
  const leftBehind = ignored.filter(
    (path) =>
      isEnvFile(path) && (path.startsWith(own) || !path.includes('/')) && !named.some((names) => names(path)),
  );
  return [
    unmatched.length > 0 && `No ignored file matches these entries of ${LIST}: ${listSome(unmatched)}`,
    leftBehind.length > 0 && `Its worktree lacks ${listSome(leftBehind)}. List what it needs in ${LIST}.`,
  ].filter((warning) => warning !== false);
}

export function isEnvFile(path: string): boolean {
  return !path.endsWith('/') && /^\.env(\.|rc$|$)|\.env$|^\.dev\.vars$/.test(basename(path));
}

async function select(
  { checkout }: FleetLocation,
  lists: IncludeList[],
  ignored: string[],
): Promise<string[]> {
  const matchers = lists.map(matcher);
  const isListed = (path: string): boolean => matchers.some((matches) => matches(path));
  // A folder such as node_modules is searched only for an entry that matches it or has its name in its path.
  const names = new Set(
    lists.flatMap(({ patterns }) => patterns.flatMap((it) => it.split('/').slice(0, -1))),
  );
  const folders = ignored.filter(
    (path) => path.endsWith('/') && (isListed(path) || names.has(basename(path))),
  );
  const inside =
    folders.length > 0
      ? await gitList(checkout, ['--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...folders])
      : [];
  const files = [...ignored.filter((path) => !path.endsWith('/')), ...inside];
  return files.filter((path) => isListed(path) && existsSync(join(checkout, path)));
}

function matcher({ prefix, patterns }: IncludeList): (path: string) => boolean {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  return (path) => path !== prefix && path.startsWith(prefix) && rules.ignores(path.slice(prefix.length));
}

function readLists(location: FleetLocation): IncludeList[] {
  return [...new Set([location.checkout, location.folder])]
    .filter((folder) => existsSync(join(folder, LIST)))
    .map((folder) => ({
      prefix: prefixOf(location, folder),
      patterns: new TextDecoder()
        .decode(readFileSync(join(folder, LIST)))
        .split(/\r?\n/)
        .filter((line) => line.trim() && !line.startsWith('#')),
    }));
}

function prefixOf({ checkout }: FleetLocation, folder: string): string {
  return folder === checkout ? '' : `${relative(checkout, folder).replaceAll(sep, '/')}/`;
}
