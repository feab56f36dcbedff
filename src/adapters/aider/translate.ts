import { resolve } from 'node:path';
import type { Turn } from '../../core/adapter/turn.ts';
import type { History } from './history.ts';

const MAX_COMMAND_OUTPUT = 20_000;
const EDIT_BLOCK = /^(.+\n)?`{3,}.*\n(.+\n)?<{5,9} SEARCH\n[^]*?^>{5,9} REPLACE\n`{3,}\n/gm;
/** Printed bare, as if the model had said it, where GitHub is out of reach. */
const FAILED_PRICE_LOOK_UP = /^HTTPSConnectionPool\(host='raw\.githubusercontent\.com'/;
const warning = /^(litellm\.|Skipping edits to |Unable to |The LLM did not conform|Only \d+ reflections)/;

/** Turns Aider's output, where the model's reply, notices and what commands print all mix, into events. */
export class Translator {
  /** The commands that ran, each with the end of its output. */
  readonly commands: { id: string; command: string; output: string }[] = [];
  hasEdited = false;

  private readonly turn: Turn;
  private readonly history: History;
  private noticesSeen = 0;
  private running?: (typeof this.commands)[number];
  private prose: 'text' | 'thinking' = 'text';
  private reply = '';
  private lastReply = '';
  /** Held back until it is known whether prose follows. */
  private gap = '';

  constructor(turn: Turn, history: History) {
    this.turn = turn;
    this.history = history;
  }

  get lastWords(): string {
    return this.lastReply.replace(EDIT_BLOCK, '').trim();
  }

  onLines(lines: string[]): void {
    const { notices } = this.history;
    for (const line of lines) {
      if (this.takeNotice(line.trim(), notices)) this.onNotice(line.trim());
      else if (this.running) this.onCommandOutput(`${line}\n`);
      else if (!FAILED_PRICE_LOOK_UP.test(line)) this.onProse(line);
    }
  }

  onCommandOutput(text: string): void {
    if (!this.running || !text) return;
    this.running.output = (this.running.output + text).slice(-MAX_COMMAND_OUTPUT);
    this.turn.emit({ type: 'tool-output', id: this.running.id, text });
  }

  /** Aider does not tell how a command exited. */
  endCommand(): void {
    if (this.running) this.turn.emit({ type: 'tool-result', id: this.running.id, ok: true });
    this.running = undefined;
  }

  /** Some notices are never printed. Those after a reply's token count may repeat its lines, so they wait. */
  private takeNotice(line: string, notices: string[]): boolean {
    for (let at = this.noticesSeen; at < notices.length; at++) {
      if (notices[at] === line) {
        this.noticesSeen = at + 1;
        return true;
      }
      if (notices[at]?.startsWith('Tokens: ')) break;
    }
    return false;
  }

  private onNotice(notice: string): void {
    const { emit, endMessage } = this.turn;
    this.endCommand();
    endMessage();
    if (notice.startsWith('Tokens: ')) this.lastReply = `${this.reply}\n`;
    this.reply = this.gap = '';
    this.prose = 'text';

    const id = crypto.randomUUID();
    const { file, command } =
      /^(Applied edit to (?<file>.+)|Running (?<command>.+))/.exec(notice)?.groups ?? {};
    if (file) {
      this.hasEdited = true;
      emit({ type: 'tool', id, name: 'Edit', detail: file, path: resolve(this.history.root, file) });
      emit({ type: 'tool-result', id, ok: true });
    } else if (command) {
      this.commands.push((this.running = { id, command, output: '' }));
      emit({ type: 'tool', id, name: 'Shell', detail: command });
    } else if (warning.test(notice)) {
      emit({ type: 'note', level: 'warning', text: notice });
    }
  }

  private onProse(line: string): void {
    const [, heading] = /^► \*\*(THINKING|ANSWER)\*\*$/.exec(line) ?? [];
    if (heading) {
      this.prose = heading === 'ANSWER' ? 'text' : 'thinking';
      this.reply = this.gap = '';
    } else if (/^\s*$|^-{12}(--)?$/.test(line)) {
      if (this.reply) this.gap += `\n${line}`;
    } else {
      const text = this.reply ? `${this.gap}\n${line}` : line;
      this.reply += text;
      this.gap = '';
      this.turn.emit({ type: this.prose, text });
    }
  }
}
