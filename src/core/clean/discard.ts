import type { MissionView } from '../engine/snapshot.ts';
import { listSome } from '../format.ts';
import { gitList } from '../git/git.ts';
import { branchTip } from '../git/refs.ts';
import { listChanges, listIgnored } from '../git/status.ts';
import type { FleetLocation } from '../location.ts';
import { isCheckedOut } from '../worktrees/checkout.ts';

/** What a discard takes away. All but the ignored files is kept under a ref. */
export interface DiscardPreview {
  /** Their subjects, newest first. */
  commits: string[];
  uncommitted: string[];
  ignored: string[];
}

export async function previewDiscard(
  { checkout }: FleetLocation,
  { branch, base, worktree }: Partial<MissionView>,
): Promise<DiscardPreview> {
  const tip = branch && (await branchTip(checkout, branch));
  const log = ['log', '--no-show-signature', '-z', '--format=%s', `${base}..${tip}`, '--'];
  const hasFiles = worktree && isCheckedOut(worktree);
  const [commits, changes, ignored] = await Promise.all([
    base && tip ? gitList(checkout, log) : [],
    hasFiles ? listChanges(worktree) : [],
    hasFiles ? listIgnored(worktree) : [],
  ]);
  return { commits, uncommitted: changes.map(({ path }) => path), ignored };
}

export function describeDiscard({ commits, uncommitted, ignored }: DiscardPreview): string {
  const lines = Object.entries({
    'Commits, kept under a ref': commits,
    'Uncommitted files, kept under a ref': uncommitted,
    'Ignored files, not kept': ignored,
  }).flatMap(([label, items]) => (items.length > 0 ? `${label}: ${listSome(items)}` : []));
  return lines.join('\n') || 'It has no work to lose.';
}
