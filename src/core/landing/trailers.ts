import { join } from 'node:path';
import { readJson, shortHash, writeJson } from '../files.ts';
import { git } from '../git/git.ts';
import { isAncestor } from '../git/refs.ts';
import type { FleetLocation } from '../location.ts';

/** The commit that holds each mission trailer. */
type Trailers = Record<string, string>;

/** The first look goes no further back, so that a long history does not slow it. */
const FIRST_LOOK_COMMITS = 5000;

/** Finds the missions that a branch holds. It remembers how far it has read, and reads only what is new. */
export async function trailersIn(
  { checkout, stateDir }: FleetLocation,
  branch: string,
  tip: string,
): Promise<Trailers> {
  const path = join(stateDir, 'trailers', `${shortHash(branch)}.json`);
  const last = readJson<{ tip: string; trailers: Trailers }>(path);
  if (last?.tip === tip) return last.trailers;

  const isContinued = last !== undefined && (await isAncestor(checkout, last.tip, tip));
  const range = isContinued ? [tip, `^${last.tip}`] : [`--max-count=${FIRST_LOOK_COMMITS}`, tip];
  const trailers = isContinued ? last.trailers : {};
  // The whole message is searched, since a squash made elsewhere indents the messages that it joins.
  for (const entry of (
    await git(checkout, ['log', '--no-show-signature', '--encoding=UTF-8', '-z', '--format=%H%n%B', ...range])
  ).split('\0')) {
    for (const [trailer] of entry.matchAll(/Fleet-Mission: .+ [0-9a-f]{12}$/gm))
      trailers[trailer] ??= entry.slice(0, entry.indexOf('\n'));
  }
  writeJson(path, { tip, trailers });
  return trailers;
}
