import { appendFileSync, closeSync, fchmodSync, fdatasyncSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FleetError } from '../errors.ts';
import { makePrivateFolder, parseJsonLines } from '../files.ts';
import { applyEvent, emptyState, type Dated, type JournalEvent } from './events.ts';

const FORMAT = 1;

/** The append-only record of a fleet, and the state that it adds up to. Only the engine writes it. */
export class Journal {
  readonly state = emptyState();
  /** Whether it was missing, or ended in the middle of a line, so that events may have been lost. */
  readonly isSuspect: boolean;
  private readonly file: number;
  /** What the next write must begin with: the header, or a line break after a torn line. */
  private preface: string;

  constructor(
    stateDir: string,
    private readonly onChange: () => void,
  ) {
    const path = join(makePrivateFolder(stateDir), 'journal.jsonl');
    const text = readFileSync(path, { encoding: 'utf8', flag: 'a+' });
    const lines = parseJsonLines<Dated<JournalEvent> | { format: number }>(text);
    for (const line of lines) {
      if (!('format' in line)) {
        applyEvent(this.state, line);
      } else if (line.format > FORMAT) {
        throw new FleetError(
          `${path} has format ${line.format}, from a newer Fleet. Update Fleet to open it.`,
        );
      }
    }
    this.isSuspect = !text.endsWith('\n');
    const lineBreak = text && this.isSuspect ? '\n' : '';
    this.preface = lineBreak + (lines.length === 0 ? `${JSON.stringify({ format: FORMAT })}\n` : '');
    this.file = openSync(path, 'a');
    fchmodSync(this.file, 0o600);
  }

  /** Returns once the events are on disk. */
  record(...events: JournalEvent[]): void {
    if (events.length === 0) return;
    const dated = events.map((event) => ({ at: Date.now(), ...event }));
    try {
      appendFileSync(this.file, this.preface + dated.map((event) => `${JSON.stringify(event)}\n`).join(''));
    } catch (error) {
      this.preface = `\n${this.preface}`;
      throw error;
    }
    this.preface = '';
    fdatasyncSync(this.file);
    for (const event of dated) applyEvent(this.state, event);
    this.onChange();
  }

  close(): void {
    closeSync(this.file);
  }
}
