import type { MissionView } from '../../core/engine/snapshot.ts';
import type { RaceResult } from '../../core/race/compare.ts';
import type { MissionRef } from '../present/mission-actions.ts';

export interface RaceEntry {
  mission: MissionView;
  /** Absent until git has been asked. */
  changes?: Pick<RaceResult, 'files' | 'added' | 'removed'>;
}

export interface RaceModel {
  ref: MissionRef;
  /** The mission that is raced. */
  mission?: MissionView;
  entries: RaceEntry[];
  /** Why the changes could not be read. */
  problem?: string;
}

export type RaceCalls = {
  act: (args: { action: 'open' | 'review' | 'keep'; id: string }) => void;
};
