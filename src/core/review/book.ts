import type { MissionView } from '../engine/snapshot.ts';
import { readJson, writeJson } from '../files.ts';
import type { FleetLocation } from '../location.ts';
import { reviewPath } from '../state/transcript.ts';
import type { Version } from './changes.ts';
import type { LineComment } from './comments.ts';

interface Notes {
  comments: LineComment[];
  /** The last two versions that the user has seen, the latest first. */
  seen: Version[];
}

const BLANK: Notes = { comments: [], seen: [] };

/** What the user has reviewed of each mission, and the comments not sent yet. All windows share it on disk. */
export class ReviewBook {
  /** Counts the times that a review may have gone stale without the engine knowing. */
  edition = 0;
  private readonly cache = new Map<string, Notes>();

  constructor(
    readonly location: FleetLocation,
    private readonly onChange: () => void,
  ) {}

  comments(mission: MissionView): LineComment[] {
    return mission.state === 'merged' ? [] : this.read(mission).comments;
  }

  changeComments(mission: MissionView, change: (comments: LineComment[]) => LineComment[]): void {
    this.write(mission, (notes) => ({ ...notes, comments: change(notes.comments) }));
  }

  /** The last version seen that differs from `now`, so that opening a review twice shows the same. */
  seenBefore(mission: MissionView, now: Version): Version | undefined {
    return this.read(mission).seen.find(({ tree }) => tree !== now.tree);
  }

  /** Whether any version has been seen. */
  hasSeen(mission: MissionView): boolean {
    return this.read(mission).seen.length > 0;
  }

  markSeen(mission: MissionView, now: Version): void {
    const before = this.seenBefore(mission, now);
    this.write(mission, (notes) => ({ ...notes, seen: before ? [now, before] : [now] }));
  }

  /** For when the user, or another window, may have changed files or notes. */
  refresh(): void {
    this.edition++;
    this.cache.clear();
    this.onChange();
  }

  private read(mission: MissionView): Notes {
    const path = this.pathOf(mission);
    if (!path) return BLANK;
    const notes = this.cache.get(path) ?? readJson<Notes>(path) ?? BLANK;
    this.cache.set(path, notes);
    return notes;
  }

  private write(mission: MissionView, change: (notes: Notes) => Notes): void {
    const path = this.pathOf(mission);
    if (!path) return;
    this.cache.delete(path);
    writeJson(path, change(readJson<Notes>(path) ?? BLANK));
    this.onChange();
  }

  /** Notes belong to one attempt, as its transcript does: a discard hides them, and undoing it brings them back. */
  private pathOf({ transcript }: MissionView): string | undefined {
    return transcript && reviewPath(transcript);
  }
}
