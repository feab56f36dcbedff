import { appendFileSync, closeSync } from 'node:fs';
import type { FleetLocation } from '../location.ts';
import type { Secrets } from '../secrets.ts';
import type { TranscriptEvent } from './transcript-event.ts';
import { openTranscript, transcriptPath } from './transcript.ts';

type Stream = Extract<TranscriptEvent, { type: 'text' | 'thinking' | 'tool-output' }>;

/** The most text that one event keeps. Streamed text is split instead of cut. */
const MAX_FIELD_LENGTH = 64 * 1024;
/** Past this, a run's streamed text is dropped, and only its steps are kept. */
const MAX_RUN_BYTES = 256 * 1024 * 1024;
/** Steps can flood too, so they get only this share of the limit on top. */
const STEPS_SHARE = 1 / 8;

/** Adds a few events from outside a run. */
export function appendToTranscript(path: string, ...events: TranscriptEvent[]): void {
  const file = openTranscript(path);
  try {
    appendFileSync(file, `\n${events.map((event) => `${JSON.stringify(event)}\n`).join('')}`);
  } finally {
    closeSync(file);
  }
}

export function noteIn(
  location: FleetLocation,
  missionKey: string,
  text: string,
  level: 'info' | 'warning' = 'info',
): void {
  appendToTranscript(transcriptPath(location, missionKey), { type: 'note', level, text });
}

/** Writes a run's events with secrets masked, in one write for each turn of the event loop. */
export class TranscriptWriter {
  private readonly file: number;
  /** Starts on a new line, in case the last writer died in the middle of one. */
  private lines = '\n';
  private stream?: Stream;
  private bytes = 0;
  private scheduled = false;

  constructor(
    path: string,
    private readonly secrets: Secrets,
    private readonly maxBytes = MAX_RUN_BYTES,
  ) {
    this.file = openTranscript(path);
  }

  write(event: TranscriptEvent): void {
    if (!isStream(event)) {
      this.endStream();
      if (isExchange(event) || this.bytes <= this.maxBytes * (1 + STEPS_SHARE)) this.add(event);
    } else if (this.bytes <= this.maxBytes) {
      if (this.stream && continues(this.stream, event)) {
        this.stream.text += event.text;
      } else {
        this.endStream();
        this.stream = { ...event };
      }
    }
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => this.flush());
  }

  flush(): void {
    this.scheduled = false;
    if (this.stream) {
      // What may be the start of a secret waits for the next piece.
      const [settled, unsettled] = this.secrets.splitStream(this.stream.text);
      this.addStream({ ...this.stream, text: settled });
      this.stream.text = unsettled;
    }
    const wasWithinLimit = this.bytes <= this.maxBytes;
    this.bytes += Buffer.byteLength(this.lines);
    if (wasWithinLimit && this.bytes > this.maxBytes) {
      this.add({
        type: 'note',
        level: 'warning',
        text: `This run passed ${this.maxBytes / 2 ** 20} MB of output. The rest is left out.`,
      });
    }
    if (this.lines) appendFileSync(this.file, this.lines);
    this.lines = '';
  }

  private endStream(): void {
    if (this.stream) this.addStream({ ...this.stream, text: this.secrets.mask(this.stream.text) });
    this.stream = undefined;
  }

  private addStream(event: Stream): void {
    for (let at = 0; at < event.text.length; at += MAX_FIELD_LENGTH) {
      this.lines += `${JSON.stringify({ ...event, text: event.text.slice(at, at + MAX_FIELD_LENGTH) })}\n`;
    }
  }

  private add(event: TranscriptEvent): void {
    const tidy = (text: string): string => (isExchange(event) ? text : shorten(text));
    this.lines += `${JSON.stringify(event, (_key, value: unknown) =>
      typeof value === 'string' ? tidy(this.secrets.mask(value)) : value,
    )}\n`;
  }
}

function isStream(event: TranscriptEvent): event is Stream {
  return event.type === 'text' || event.type === 'thinking' || event.type === 'tool-output';
}

/** What passes between the user and the agent is always kept, and kept whole. */
function isExchange({ type }: TranscriptEvent): boolean {
  return type === 'prompt' || type === 'request' || type === 'answer';
}

function continues(stream: Stream, next: Stream): boolean {
  return stream.type === next.type && ('id' in stream && stream.id) === ('id' in next && next.id);
}

function shorten(text: string): string {
  const cut = text.length - MAX_FIELD_LENGTH;
  const half = MAX_FIELD_LENGTH / 2;
  return cut > 0 ? `${text.slice(0, half)}\n… ${cut} characters left out …\n${text.slice(-half)}` : text;
}
