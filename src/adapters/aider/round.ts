import { setTimeout as sleep } from 'node:timers/promises';
import { deferred } from '../../core/adapter/deferred.ts';
import { AgentError } from '../../core/adapter/failure.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import { AgentProcess } from '../../core/process/agent-process.ts';
import { cli, roundArgs } from './cli.ts';
import { errorIn, tooOld } from './failure.ts';
import type { History } from './history.ts';
import { confirm, lastQuestions, questionEnd } from './questions.ts';
import { Translator } from './translate.ts';

/** Text that only looks like a question is followed by more. */
const QUIET_MS = 50;
const MAX_LINE_LENGTH = 1_000_000;

/** One run of Aider on one message. Its input never ends, since it takes a closed one for yes. */
export class Round {
  readonly translator: Translator;

  private readonly turn: Turn;
  private readonly history: History;
  private readonly process: AgentProcess;
  private readonly fault = new AbortController();
  private openLine = '';
  private paragraph: string[] = [];
  private chunks = 0;
  private hasGivenUp = false;

  constructor(turn: Turn, history: History, env: NodeJS.ProcessEnv) {
    this.turn = turn;
    this.history = history;
    this.translator = new Translator(turn, history);
    const signal = AbortSignal.any([turn.signal, this.fault.signal]);
    this.process = new AgentProcess(cli, {
      ...turn,
      args: roundArgs(turn, history),
      env,
      signal,
      endlessInput: true,
    });
    this.process.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      this.onOutput(chunk).catch((error: unknown) => this.fault.abort(error));
    });
  }

  /** Waits for Aider to exit, and fails unless the model answered. */
  async finish(): Promise<void> {
    const exit = await this.process.exited;
    this.fault.signal.throwIfAborted();
    this.translator.onLines([this.openLine].filter(Boolean));
    this.translator.endCommand();

    const { notices, awaitsReply, replies } = this.history;
    const sinceLastReply = notices.slice(
      notices.findLastIndex((notice) => notice.startsWith('Tokens: ')) + 1,
    );
    if (exit === 0 && replies.length > 0 && !awaitsReply) {
      const emptyOrCut = notices.filter((notice) =>
        /^(Empty response|Model \S+ has hit a token limit)/.test(notice),
      );
      const error = errorIn(emptyOrCut);
      if (error) throw error;
      return;
    }
    const error = errorIn(sinceLastReply);
    if (error) throw error;
    if (exit === 0)
      throw new AgentError('other', `${cli.title} got no reply from the model. ${notices.at(-1) ?? ''}`);
    await this.process.until(deferred().promise).catch((complaint: AgentError) => {
      const [rejection] = /unrecognized arguments: --.*/.exec(complaint.message) ?? [];
      throw rejection ? tooOld(rejection) : complaint;
    });
  }

  private async onOutput(chunk: string): Promise<void> {
    const chunks = ++this.chunks;
    const lines = (this.openLine + chunk).split(/\r?\n/);
    this.openLine = (lines.pop() ?? '').slice(-MAX_LINE_LENGTH);
    if (lines.length > 0) this.translator.onLines(lines);
    // Aider pads the blank lines within a subject, and puts an empty one before it.
    for (const line of lines) {
      if (line) this.paragraph.push(line.trim());
      else this.paragraph = [];
    }

    if (!questionEnd.test(this.openLine.slice(-100))) return;
    // An answer to a question that the model only quotes would be read by the next real one.
    if (this.history.awaitsReply) {
      if (!lastQuestions.test(this.openLine)) return;
      this.hasGivenUp = true;
    }
    await sleep(QUIET_MS);
    if (chunks === this.chunks) await this.answer();
  }

  private async answer(): Promise<void> {
    const [question, subject] = [this.openLine, this.paragraph];
    this.openLine = '';
    this.paragraph = [];
    // Output that ends without a newline has the question on its last line.
    this.translator.onCommandOutput(question.replace(/Add command output to the chat\?.*/, ''));
    this.translator.endCommand();
    const isYes = !this.hasGivenUp && (await confirm(question, subject, this.turn, this.history));
    this.process.stdin.write(isYes && !this.turn.signal.aborted ? 'y\n' : 'n\n');
  }
}
