import type { Answer, Permissions } from '../adapter/contract.ts';
import type { Cleaning, DiskItem } from '../clean/items.ts';
import type { Ship } from '../config/types.ts';
import type { Explanation } from '../routing/explain.ts';
import type { Spending } from '../state/records.ts';

/** All that can be asked of an engine. Arguments and results are JSON, since they may cross a socket. */
export interface Commands {
  /** Queues missions with their prerequisites (default: all unfinished ones), and names them. `anyway` ignores quota. */
  run: (args: { ids?: string[]; unattended?: boolean; anyway?: boolean }) => { ids: string[] };
  /** Says where `run` would send each mission, and why. It starts nothing. */
  explain: (args: { ids?: string[] }) => Explanation[];
  /** Carries a mission on in its worktree on the named ship, even a metered one. A live run is stopped first. */
  move: (args: { id: string; ship: string }) => void;
  /** What each run that has ended used, oldest first. */
  spending: (args: Record<string, never>) => Spending[];
  /** Sends a message to a mission that is queued or running. */
  steer: (args: { id: string; message: string }) => { delivery: Delivery };
  /** Carries a mission on from where it is. For one that is running, the message is a steer. */
  resume: (args: { id: string; message?: string; unattended?: boolean }) => { delivery: Delivery };
  /** Stops missions (default: all) or takes them out of the merge queue, and returns once their processes are gone. */
  stop: (args: { ids?: string[] }) => { ids: string[] };
  /** Answers an open request (default: the oldest). `always` adds its command to the local `allow` list. */
  answer: (args: { id: string; requestId?: string; answer: Answer; always?: boolean }) => void;
  /** Forgets a mission's result and frees its worktree. The work is kept under the ref that it returns. */
  discard: (args: { id: string }) => { ref?: string };
  /** Brings back what was last discarded of a mission. */
  undoDiscard: (args: { id: string }) => { isQueued: boolean };
  /** Puts done missions (default: all) in the merge queue with their prerequisites, and names them. */
  merge: (args: { ids?: string[]; squash?: boolean }) => { ids: string[] };
  /**
   * Merges the target into a finished mission's branch, and verifies it again. Its agent gets a conflict
   * or a failure; with `byHand`, the mission stops at a conflict instead, until it is resumed.
   */
  update: (args: { id: string; byHand?: boolean }) => void;
  /** Gives the agent its pull request's failed checks and new review comments. What comes of it is pushed. */
  sendFeedback: (args: { id: string }) => void;
  /** Asks GitHub about the pull requests now, and tries again to push what could not be pushed. */
  refreshPullRequests: (args: Record<string, never>) => void;
  /** Stops the mission's run, if any, and leaves its conversation to the caller's terminal. */
  takeOver: (args: { id: string }) => Takeover;
  /** Ends a take-over (with `takeoverId`, only that one), and lets the agent carry on, unless it `wasCutOff`. */
  handBack: (args: { id: string; message?: string; takeoverId?: string; wasCutOff?: boolean }) => void;
  /** Queues a read-only mission that no file lists, for a planner. Its answer is its `summary`. */
  consult: (args: { brief: string; agent?: string }) => { id: string };
  /** Stops a mission that `consult` made, and returns once its branch and worktree are gone. */
  dismiss: (args: { id: string }) => void;
  /** Queues an entry for a mission on each ship (default: all that could take it), and names the entries. */
  race: (args: { id: string; ships?: string[]; unattended?: boolean }) => { ids: string[] };
  /** Makes an entry of a race the mission itself, which it names, and discards the other entries. */
  keep: (args: { id: string }) => { id: string };
  /** Lists what the fleet keeps on disk, and whether each item can go. */
  surveyDisk: (args: Record<string, never>) => DiskItem[];
  /** Removes the items with these paths (default: all that go by default), as far as nothing is lost. */
  clean: (args: { paths?: string[] }) => Cleaning;
  /** What the fleet did since a time in milliseconds since the epoch (default: in the last day). */
  report: (args: { since?: number }) => { markdown: string };
  /** Reads the config files now, without waiting for the watcher. */
  reloadConfig: (args: Record<string, never>) => void;
  acceptConfig: (args: Record<string, never>) => void;
  /** Asks each ship's agent for its sign-in, models and, if not just read, quota. Returns when all have answered. */
  probeShips: (args: Record<string, never>) => void;
}

/** When the agent gets a message: in its current turn, after it, or when the mission next starts. */
export type Delivery = 'mid-run' | 'after-turn' | 'next-run';

export interface Takeover {
  /** Marks the terminal's processes, so that Fleet can end them. */
  takeoverId: string;
  ship: Ship;
  conversationId: string;
  worktree: string;
  cwd: string;
  base?: string;
  model?: string;
  permissions: Permissions;
}

export type CommandName = keyof Commands;
export type CommandArgs<Name extends CommandName> = Parameters<Commands[Name]>[0];
export type CommandResult<Name extends CommandName> = ReturnType<Commands[Name]>;
