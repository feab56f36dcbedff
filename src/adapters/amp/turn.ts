import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TokenUsage } from '../../core/adapter/contract.ts';
import { deferred } from '../../core/adapter/deferred.ts';
import { AgentError } from '../../core/adapter/failure.ts';
import type { Turn, TurnOutcome } from '../../core/adapter/turn.ts';
import { sumUsage } from '../../core/adapter/usage.ts';
import { AgentProcess } from '../../core/process/agent-process.ts';
import { readJsonLines } from '../../core/process/lines.ts';
import { imageBlock, tokensOf } from '../stream-json/content.ts';
import type { ApiUsage, AssistantMessage, UserMessage } from '../stream-json/protocol.ts';
import { createTranslator, textOf } from '../stream-json/translate.ts';
import { checkLogin } from './account.ts';
import { cli, turnArgs } from './cli.ts';
import { startDelegate, type Delegate } from './delegate.ts';
import { explain } from './failure.ts';
import { rejectOverridingRules, turnSettings } from './settings.ts';
import { describeCall, judge } from './tools.ts';

type Message =
  | AssistantMessage
  | UserMessage
  | { type: 'system'; subtype: string; session_id: string; error?: string }
  | Result;

interface Result {
  type: 'result';
  subtype: string;
  is_error: boolean;
  result?: string;
  error?: string;
  usage?: ApiUsage;
}

export async function runTurn(turn: Turn): Promise<TurnOutcome> {
  const images = await Promise.all(turn.images.map(imageBlock));
  const { env } = await checkLogin(turn.account);
  // Not the data folder: a socket's path must be short.
  const folder = await mkdtemp(join(tmpdir(), 'fleet-amp-'));
  let delegate: Delegate | undefined;
  try {
    if (turn.permissions.level !== 'full') {
      rejectOverridingRules(turn.cwd);
      delegate = await startDelegate(folder, (tool, input, withdrawn) => judge(tool, input, turn, withdrawn));
    }
    const settingsFile = join(folder, 'settings.json');
    await writeFile(settingsFile, JSON.stringify(turnSettings(env, delegate?.program)));
    turn.signal.throwIfAborted();
    return await new AmpTurn(
      turn,
      new AgentProcess(cli, { ...turn, env, args: turnArgs(turn, settingsFile) }),
    ).run(images);
  } finally {
    delegate?.close();
    await rm(folder, { recursive: true, force: true });
  }
}

class AmpTurn {
  private readonly turn: Turn;
  private readonly process: AgentProcess;
  private readonly translate: ReturnType<typeof createTranslator>;
  private readonly outcome = deferred<TurnOutcome>();
  /** The steers that Amp has not echoed yet. */
  private readonly steers = new Set<{ text: string; onEcho: () => void }>();
  private usage: TokenUsage = {};
  private stopReason?: string | null;

  constructor(turn: Turn, process: AgentProcess) {
    this.turn = turn;
    this.process = process;
    this.translate = createTranslator(turn, describeCall);
    readJsonLines<Message>(
      process.stdout,
      (message) => this.onMessage(message),
      (text) => turn.emit({ type: 'note', level: 'warning', text }),
    );
  }

  async run(images: object[]): Promise<TurnOutcome> {
    this.say(this.turn.prompt, images);
    this.turn.onSteer((text) => {
      this.say(text, [], true);
      return new Promise((onEcho) => this.steers.add({ text: text.trim(), onEcho }));
    });
    try {
      return await this.process.until(this.outcome.promise);
    } catch (error) {
      throw explain(error, this.turn.account);
    } finally {
      await this.process.close();
    }
  }

  private say(text: string, images: object[], steer?: true): void {
    this.process.send({
      type: 'user',
      steer,
      message: { role: 'user', content: [{ type: 'text', text }, ...images] },
    });
  }

  private onMessage(message: Message): void {
    switch (message.type) {
      case 'system':
        if (message.subtype === 'init')
          this.turn.emit({ type: 'session', conversationId: message.session_id });
        else if (message.error)
          this.outcome.reject(new AgentError('other', `${cli.title}: ${message.error}`));
        return;
      case 'assistant':
        this.onAssistant(message);
        return this.translate(message);
      case 'user':
        if (!message.parent_tool_use_id) this.onEcho(textOf(message.message.content).trim());
        return this.translate(message);
      case 'result':
        return this.onResult(message);
      default:
    }
  }

  private onAssistant({
    message: { usage, stop_reason, content },
    parent_tool_use_id,
  }: AssistantMessage): void {
    if (usage) {
      this.usage = sumUsage([this.usage, tokensOf(usage)]);
      this.turn.emit({ type: 'usage', usage: this.usage });
    }
    if (parent_tool_use_id) return;
    this.stopReason = stop_reason;
    // Amp gives its result only once it is idle and its input is closed. A reply may have no stop reason.
    const isIdle = stop_reason
      ? !['tool_use', 'pause_turn'].includes(stop_reason)
      : content.at(-1)?.type === 'text' && !content.some(({ type }) => type === 'tool_use');
    if (isIdle && this.steers.size === 0) this.process.stdin.end();
  }

  private onEcho(text: string): void {
    const steer = [...this.steers].find((one) => one.text === text);
    if (steer && this.steers.delete(steer)) steer.onEcho();
  }

  private onResult({ subtype, is_error, result, error, usage }: Result): void {
    if (usage && this.usage.inputTokens === undefined)
      this.turn.emit({ type: 'usage', usage: tokensOf(usage) });
    const isCutShort = subtype === 'error_max_turns' || this.stopReason === 'max_tokens';
    if (is_error && !isCutShort)
      this.outcome.reject(new AgentError('other', `${cli.title}: ${error ?? subtype}`));
    else this.outcome.resolve({ status: isCutShort ? 'incomplete' : 'ok', text: result || undefined });
  }
}
