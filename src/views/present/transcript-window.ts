import type { TranscriptPage } from '../../core/state/transcript-event.ts';

/** How much of a transcript stays loaded while the view follows its end. */
const FOLLOWING_BYTES = 400_000;
/** Each draw goes over all that is loaded, so many small tool calls are limited by their number too. */
const FOLLOWING_CALLS = 200;
/** How much may pile up under a reader who has scrolled away, before reading pauses. */
const PAUSE_BYTES = 2 * FOLLOWING_BYTES;
/** A page this large means that more is waiting behind it. */
const BACKLOG_BYTES = 50_000;

export interface TranscriptSource {
  read(before?: number): Promise<TranscriptPage>;
  next(from: number): Promise<TranscriptPage>;
  /** Resolves when the view is ready for more. */
  draw(pages: TranscriptPage[]): Promise<void>;
}

/** An unbroken stretch of a transcript that keeps up with its end, and stays small however much is written. */
export class TranscriptWindow {
  private pages: TranscriptPage[] = [];
  private following = true;
  private closed = false;
  private wake?: () => void;

  constructor(private readonly source: TranscriptSource) {}

  /** Reads until the window is closed. */
  async open(): Promise<void> {
    let page = await this.source.read();
    while (!this.closed) {
      this.append(page);
      await this.source.draw(this.pages);
      if (!this.following && bytesOf(this.pages) > PAUSE_BYTES) {
        await new Promise<void>((resolve) => (this.wake = resolve));
      }
      if (!this.closed) page = await this.pageAfter(page);
    }
  }

  close(): void {
    this.closed = true;
    this.wake?.();
  }

  follow(following: boolean): void {
    this.following = following;
    if (following) this.wake?.();
  }

  async loadEarlier(): Promise<void> {
    const page = await this.source.read(this.pages[0]?.start);
    if (page.end !== this.pages[0]?.start) return;
    this.pages = [page, ...this.pages];
    await this.source.draw(this.pages);
  }

  /** Under a flood, a follower skips to the end. What it skipped is there to be loaded as earlier pages. */
  private async pageAfter({ end }: TranscriptPage): Promise<TranscriptPage> {
    const page = await this.source.next(end);
    if (!this.following || bytesOf([page]) < BACKLOG_BYTES) return page;
    const last = await this.source.read();
    return this.following && last.start - end > FOLLOWING_BYTES ? last : page;
  }

  private append(page: TranscriptPage): void {
    const pages = this.pages.at(-1)?.end === page.start ? [...this.pages, page] : [page];
    this.pages = this.following ? latestOf(pages, page.end) : pages;
  }
}

function latestOf(pages: TranscriptPage[], end: number): TranscriptPage[] {
  let calls = 0;
  const first = pages.findLastIndex(({ start, events }) => {
    calls += events.filter(({ type }) => type === 'tool').length;
    return end - start >= FOLLOWING_BYTES || calls >= FOLLOWING_CALLS;
  });
  return pages.slice(Math.max(0, first));
}

function bytesOf(pages: TranscriptPage[]): number {
  return (pages.at(-1)?.end ?? 0) - (pages[0]?.start ?? 0);
}
