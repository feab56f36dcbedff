import type { Mission } from '../config/types.ts';
import { shortHash } from '../files.ts';

/** A result belongs to the brief that produced it. Space around the text is no part of it. */
export function isSameBrief(one: Mission, other: Mission): boolean {
  return one.brief.trim() === other.brief.trim();
}

/** Lets any clone see which mission a commit came from. */
export function missionTrailer({ id, brief }: Mission): string {
  return `Fleet-Mission: ${id} ${shortHash(brief.trim())}`;
}
