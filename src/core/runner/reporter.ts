import { writeJson } from '../files.ts';
import type { Secrets } from '../secrets.ts';
import type { JobStatus } from './protocol.ts';

const CHATTER_INTERVAL_MS = 200;

/** Keeps a job's status, and tells the engines that listen. */
export class Reporter {
  status: JobStatus = {};
  readonly listeners = new Set<(status: JobStatus) => void>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly path: string,
    private readonly secrets: Secrets,
  ) {}

  /** For what must outlive a crash. */
  record(changes: JobStatus): void {
    this.status = { ...this.status, ...changes };
    writeJson(this.path, this.published());
    this.send();
  }

  /** For what changes all the time and matters only while it is current. */
  mention(changes: JobStatus): void {
    this.status = { ...this.status, ...changes };
    this.timer ??= setTimeout(() => this.send(), CHATTER_INTERVAL_MS);
  }

  published(): JobStatus {
    const { work, ...shown } = this.status;
    const summary = work?.summary && this.secrets.mask(work.summary);
    // Branch names and ids must stay exact, even if one happens to hold a secret's text.
    return { ...this.secrets.maskAll(shown), work: work && { ...work, summary } };
  }

  private send(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const status = this.published();
    for (const listener of this.listeners) listener(status);
  }
}
