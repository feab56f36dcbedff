export interface WatchdogOptions {
  timeoutMs: number;
  stallMs: number;
  onTimeout: () => void;
  onStall: (stalled: boolean) => void;
}

const LONGEST_TICK_MS = 5000;

/** Counts working time in ticks, so that neither a sleeping machine nor a wait for the user adds to it. */
export class Watchdog {
  private workedMs = 0;
  private silentMs = 0;
  private waits = 0;

  constructor(private readonly options: WatchdogOptions) {
    const tickMs = Math.min(LONGEST_TICK_MS, options.timeoutMs / 10, options.stallMs / 10);
    setInterval(() => this.tick(tickMs), tickMs).unref();
  }

  noteActivity(): void {
    if (this.isStalled()) this.options.onStall(false);
    this.silentMs = 0;
  }

  async excusing<Result>(wait: Promise<Result>): Promise<Result> {
    this.waits++;
    try {
      return await wait;
    } finally {
      this.waits--;
    }
  }

  private tick(ms: number): void {
    if (this.waits > 0) return;
    const wasStalled = this.isStalled();
    this.workedMs += ms;
    this.silentMs += ms;
    if (this.workedMs >= this.options.timeoutMs) this.options.onTimeout();
    if (this.isStalled() && !wasStalled) this.options.onStall(true);
  }

  private isStalled(): boolean {
    return this.silentMs >= this.options.stallMs;
  }
}
