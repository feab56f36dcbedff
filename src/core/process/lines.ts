import type { Readable } from 'node:stream';

/** Room for a message that carries several images. */
const MAX_LINE_LENGTH = 32 * 1024 * 1024;
const MAX_WARNINGS = 5;

/** Calls `onLine` with each line. Unlike readline, it cuts one that is too long, so memory is bounded. */
export function readLines(
  stream: Readable,
  onLine: (line: string) => void,
  maxLength = MAX_LINE_LENGTH,
  makeRoom = (line: string): string => line,
): void {
  let line = '';
  const flush = (): void => {
    onLine(line.replace(/\r$/, ''));
    line = '';
  };
  stream.setEncoding('utf8');
  stream.on('data', (chunk: string) => {
    for (const [index, piece] of chunk.split('\n').entries()) {
      if (index > 0) flush();
      if (line.length + piece.length > maxLength) line = makeRoom(line);
      line += piece.slice(0, maxLength - line.length);
    }
  });
  stream.on('end', () => line && flush());
}

/** Calls `onMessage` with each JSON object. A line that is none, or that it throws on, is only a warning. */
export function readJsonLines<Message>(
  stream: Readable,
  onMessage: (message: Message) => void,
  warn: (text: string) => void = () => {},
): void {
  let warnings = 0;
  const onLine = (line: string): void => {
    if (!line.trim()) return;
    try {
      onMessage(JSON.parse(dropStray(line)) as Message);
    } catch {
      if (warnings++ < MAX_WARNINGS) warn(`Skipped output that Fleet cannot read: ${line.slice(0, 200)}`);
    }
  };
  readLines(stream, onLine, MAX_LINE_LENGTH, dropStray);
}

/** Stray output with no newline, say from a wrapper script, lands in front of the next message. */
function dropStray(line: string): string {
  const start = line.indexOf('{');
  return start < 0 ? '' : line.slice(start);
}
