/** Something of a fleet's that takes up room. */
export interface DiskItem {
  /** A file, a folder, or a branch as `refs/heads/<name>`. */
  path: string;
  kind: 'worktree' | 'spare' | 'dock' | 'stray' | 'log' | 'cache' | 'branch';
  /** The mission that it belongs to, or belonged to. */
  mission?: string;
  /** 0 for a branch. */
  bytes: number;
  /** Whether a clean removes it: by default, only when it is named, or not at all. */
  goes: 'by-default' | 'if-named' | 'never';
  /** Why it does not go by default. Continues "It stays, because". */
  reason?: string;
}

export interface Cleaning {
  removed: DiskItem[];
  /** Those that were to go and did not, each with its reason. */
  kept: DiskItem[];
}

export interface Find extends Omit<DiskItem, 'bytes'> {
  /** Gives a reason if it had to stay after all. */
  remove?: () => Promise<string | void>;
}

export function unless(reason: string | undefined): Pick<DiskItem, 'goes' | 'reason'> {
  return { goes: reason ? 'never' : 'by-default', reason };
}
