import { closeSync, openSync, watch } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { makePrivateFolder, parseJsonLines } from '../files.ts';
import type { FleetLocation } from '../location.ts';
import type { TranscriptPage } from './transcript-event.ts';

const PAGE_BYTES = 128 * 1024;
const NEWLINE = 0x0a;

export function transcriptPath({ stateDir }: FleetLocation, missionKey: string): string {
  return join(stateDir, 'transcripts', `${missionKey}.jsonl`);
}

/** The unsent comments of a mission's review go where its transcript goes. */
export function reviewPath(transcript: string): string {
  return join(transcript, '../../reviews', `${basename(transcript, '.jsonl')}.json`);
}

/** Opens a transcript for appending, and makes it if need be. */
export function openTranscript(path: string): number {
  makePrivateFolder(dirname(path));
  return openSync(path, 'a', 0o600);
}

/** Reads one page of whole lines that ends at or before `before`, by default the end of the file. */
export function readTranscript(path: string, before = Infinity): Promise<TranscriptPage> {
  return withFile(path, async (file, size) => {
    const limit = Math.min(before, size);
    for (let length = PAGE_BYTES; ; length *= 2) {
      const from = Math.max(0, limit - length);
      const bytes = await readRange(file, from, limit);
      const first = from === 0 ? 0 : bytes.indexOf(NEWLINE) + 1;
      const last = bytes.lastIndexOf(NEWLINE) + 1;
      if (from === 0 || first < last) return toPage(bytes.subarray(first, last), from + first);
    }
  });
}

/** Reads one page of whole lines from `start` on. It is empty when there is no more. */
export function readTranscriptFrom(path: string, start: number): Promise<TranscriptPage> {
  return withFile(path, async (file, size) => {
    for (let length = PAGE_BYTES; ; length *= 2) {
      const bytes = await readRange(file, start, Math.min(size, start + length));
      const last = bytes.lastIndexOf(NEWLINE) + 1;
      if (last > 0 || start + length >= size) return toPage(bytes.subarray(0, last), start);
    }
  });
}

/** Hands over each new page, and reads the next only when `onPage` is done. Returns how to stop. */
export function followTranscript(
  path: string,
  from: number,
  onPage: (page: TranscriptPage) => void | Promise<void>,
): () => void {
  let offset = from;
  let stopped = false;
  let reading = false;
  let grown = false;

  async function catchUp(): Promise<void> {
    grown = true;
    if (reading) return;
    reading = true;
    try {
      while (grown && !stopped) {
        grown = false;
        const page = await readTranscriptFrom(path, offset);
        if (page.end === offset || stopped) continue;
        offset = page.end;
        grown = true;
        await onPage(page);
      }
    } finally {
      reading = false;
    }
  }

  closeSync(openTranscript(path));
  const watcher = watch(path, () => void catchUp());
  void catchUp();
  return () => {
    stopped = true;
    watcher.close();
  };
}

async function withFile(
  path: string,
  read: (file: FileHandle, size: number) => Promise<TranscriptPage>,
): Promise<TranscriptPage> {
  makePrivateFolder(dirname(path));
  const file = await open(path, 'a+', 0o600);
  try {
    return await read(file, (await file.stat()).size);
  } finally {
    await file.close();
  }
}

async function readRange(file: FileHandle, from: number, to: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(Math.max(0, to - from)), {
    position: from,
  });
  return buffer.subarray(0, bytesRead);
}

function toPage(lines: Buffer, start: number): TranscriptPage {
  return { events: parseJsonLines(lines.toString()), start, end: start + lines.length };
}
