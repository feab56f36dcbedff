/** Timers stand still while the machine sleeps, so a long wait looks at the wall clock this often. */
const GLANCE_MS = 20_000;

/** Calls back at a time of day. */
export class Alarm {
  private timer?: NodeJS.Timeout;

  constructor(private readonly ring: () => void) {}

  /** Replaces the earlier setting. Unless it is `punctual`, a sleep of the machine may make it late. */
  set(at: number, { punctual = true } = {}): void {
    this.clear();
    if (at === Infinity) return;
    const wait = Math.max(0, at - Date.now());
    this.timer = setTimeout(
      () => (Date.now() >= at ? this.ring() : this.set(at, { punctual })),
      punctual ? Math.min(wait, GLANCE_MS) : wait,
    );
  }

  clear(): void {
    clearTimeout(this.timer);
  }
}
