import { styleText } from 'node:util';

export type Colour = 'dim' | 'bold' | 'red' | 'green' | 'yellow' | 'cyan';

/** With `--json`, standard output holds one JSON document, and all else goes to standard error. */
export class Output {
  json = false;
  private hasDocument = false;

  get stream(): NodeJS.WriteStream {
    return this.json ? process.stderr : process.stdout;
  }

  line(text: string): void {
    this.stream.write(`${text}\n`);
  }

  warn(text: string): void {
    process.stderr.write(`${inert(text)}\n`);
  }

  /** Prints the JSON document if one was asked for, and otherwise the lines, if any. */
  result(document: unknown, ...lines: string[]): void {
    if (this.json) process.stdout.write(`${JSON.stringify(document, undefined, 2)}\n`);
    else if (lines.length > 0) this.line(lines.join('\n'));
    this.hasDocument = true;
  }

  fail(message: string): void {
    this.warn(`fleet: ${message}`);
    if (!this.hasDocument) this.result({ error: message });
  }

  /** Makes text safe for a terminal, and colours it where that is wanted. */
  paint(colour: Colour | undefined, text: string): string {
    const wanted = colour && this.stream.isTTY && this.stream.hasColors();
    return wanted ? styleText(colour, inert(text), { validateStream: false }) : inert(text);
  }
}

/** Text from an agent or a config may hold escape sequences. Colours are dropped, and the rest is shown. */
export function inert(text: string): string {
  return (
    text
      // eslint-disable-next-line no-control-regex
      .replace(/\x1b\[[\d;]*m|\r(?=\n)/g, '')
      .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (it) => (it === '\r' ? '\n' : '\ufffd'))
  );
}
