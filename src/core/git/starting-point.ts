import type { FleetLocation } from '../location.ts';
import { gitList } from './git.ts';
import { readHead } from './refs.ts';

export interface StartingPoint {
  /** Absent when HEAD is detached. */
  branch?: string;
  /** Whether the checkout has changes that a mission would not see. */
  uncommitted: boolean;
}

export async function startingPoint({ folder }: FleetLocation): Promise<StartingPoint> {
  const [{ branch }, changes] = await Promise.all([
    readHead(folder),
    gitList(folder, [
      'status',
      '--porcelain',
      '-z',
      '--untracked-files=normal',
      '--',
      ':/',
      ':(exclude).fleet',
    ]),
  ]);
  return { branch, uncommitted: changes.length > 0 };
}
