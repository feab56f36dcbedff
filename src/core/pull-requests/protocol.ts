import type { Ship } from '../config/types.ts';
import type { PullRequestView } from '../engine/snapshot.ts';
import type { Candidate } from '../landing/protocol.ts';
import type { Landing } from '../state/records.ts';

/** How far a mission's work has got on its way to GitHub. */
export interface Publication {
  /** The `Standing.situation` that the last offer was made in. */
  situation?: string;
  /** Why that offer came to nothing. */
  refusal?: string;
  /** Why GitHub could not be asked last time. */
  silence?: string;
  /** The record's `changedAt` when the user stopped its push. */
  withdrawn?: number;
  remote?: string;
  /** The only commit that Fleet may replace on the remote's branch. */
  pushed?: { commit: string; at: number };
  pullRequest?: PullRequest;
}

export interface PullRequest extends Omit<PullRequestView, 'feedback'> {
  /** The ids of its failed checks and review comments. */
  feedback: string[];
}

/** One round of dealings with GitHub, for one target. Any of it can be done again without harm. */
export interface RoundSpec {
  kind: 'pull-requests';
  target: string;
  ciRequired: boolean;
  parcels: Parcel[];
}

export interface Parcel extends Omit<Candidate, 'landing'> {
  /** `look` only reads, `offer` pushes and opens too, and `merge` goes on to merge. */
  task: 'look' | 'offer' | 'merge';
  isDone: boolean;
  hasVerify: boolean;
  /** Only the first to merge catches up with the target, since its merge puts the others behind again. */
  isFirstInLine: boolean;
  landing?: Landing;
  ship?: Ship;
  situation: string;
  publication: Publication;
  /** That of a discarded attempt on the same branch, whose pull request this one takes over. */
  replaces?: Publication;
  /** The branch of the prerequisite that it stacks on. */
  stacksOn?: string;
  mergedPrerequisites: { builtOn?: string; mergeCommit: string; number?: number }[];
}

export interface Receipt {
  publication: Publication;
  /** With `update`, its branch has to take in the target, and be verified again. */
  next?: { kind: 'merged'; commit: string } | { kind: 'update' | 'blocked'; reason: string };
}
