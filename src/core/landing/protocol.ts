import type { Mission } from '../config/types.ts';
import type { Settings } from '../runner/protocol.ts';
import type { Landing, Work } from '../state/records.ts';

/** A batch of the merge queue, for one target. */
export interface LandingSpec {
  kind: 'landing';
  target: string;
  settings: Settings;
  /** Each after its prerequisites. */
  candidates: Candidate[];
}

export interface Candidate {
  key: string;
  mission: Mission;
  worktree?: string;
  work: Work;
  landing: Landing;
  /** Whether all that its branch holds should land, and not only its own change. */
  whole: boolean;
}

/** A candidate that gets no verdict stays in the queue, for the next batch. */
export type Verdict =
  /** Noted before the target moves. It counts only once the target is seen to hold the commit. */
  | { kind: 'landing'; commit: string; tip: string }
  /** Its agent could mend this, with the target merged into its branch. */
  | { kind: 'conflict' | 'broken'; reason: string }
  | { kind: 'blocked'; reason: string };
