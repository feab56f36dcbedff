import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TokenUsage } from '../../core/adapter/contract.ts';
import { dataFolder } from '../../core/adapter/data-folder.ts';
import { AgentError } from '../../core/adapter/failure.ts';
import { isPlainlyInside, readIfThere, worktreeRoot } from '../../core/adapter/paths.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import { cli, vendor } from './cli.ts';

/** A notice is quoted, on its first line only, and ends in a Markdown line break. */
const NOTICE_PATTERN = /^> .*(\n.+)* {2}$/gm;

interface LoggedEvent {
  event: string;
  properties: { main_model?: string; prompt_tokens?: number; completion_tokens?: number; cost?: number };
}

/** A conversation is a folder of files. Aider writes to them before it prints, so they explain its output. */
export class History {
  readonly id: string;
  readonly root: string;
  readonly paths: Record<'chat' | 'input' | 'events' | 'message' | 'env' | 'files', string>;
  private roundStart = 0;

  constructor({ conversationId, account, cwd }: Turn) {
    this.id = conversationId ?? crypto.randomUUID();
    this.root = worktreeRoot(cwd);
    const isKnown =
      /^[\w-]+$/.test(this.id) && existsSync(join(dataFolder(account, vendor), this.id, 'chat.md'));
    if (conversationId && !isKnown)
      throw new AgentError('lost-conversation', `The history of this ${cli.title} conversation is gone.`);
    const folder = dataFolder(account, vendor, this.id);
    this.paths = {
      chat: join(folder, 'chat.md'),
      input: join(folder, 'input.txt'),
      events: join(folder, 'events.jsonl'),
      message: join(folder, 'message.txt'),
      env: join(folder, 'ship.env'),
      files: join(folder, 'files.txt'),
    };
  }

  beginRound(message: string): void {
    // Aider would run a message that starts with one of these as a command.
    writeFileSync(this.paths.message, message.replace(/^[/!]/, ' $&'));
    writeFileSync(this.paths.events, '');
    this.roundStart = readIfThere(this.paths.chat).length;
  }

  /** The lines that Aider itself, and not the model, has said in this round. */
  get notices(): string[] {
    const chat = readIfThere(this.paths.chat).slice(this.roundStart).replaceAll('\r\n', '\n');
    const lines = (chat.match(NOTICE_PATTERN) ?? []).flatMap((notice) => notice.split('\n'));
    return lines.map((line) => line.replace(/^> /, '').trim()).filter(Boolean);
  }

  /** Whether the round's last request to the model is still open, or failed. */
  get awaitsReply(): boolean {
    return this.events('message_send_starting').length > this.events('message_send').length;
  }

  get replies(): { model?: string; usage: TokenUsage }[] {
    return this.events('message_send').map(
      ({ properties: { main_model, prompt_tokens, completion_tokens, cost } }) => ({
        model: main_model,
        // A model with no known price costs 0.
        usage: { inputTokens: prompt_tokens, outputTokens: completion_tokens, costUsd: cost || undefined },
      }),
    );
  }

  /** The files in the chat, which Aider does not restore. It edits these without asking. */
  get files(): string[] {
    const paths = new Set(readIfThere(this.paths.files).split('\n'));
    return [...paths].filter((path) => isPlainlyInside(this.root, path) && existsSync(path));
  }

  addFile(path: string): void {
    writeFileSync(this.paths.files, `${path}\n`, { flag: 'a' });
  }

  private events(name: string): LoggedEvent[] {
    const wholeLines = readIfThere(this.paths.events).split('\n').slice(0, -1);
    return wholeLines.map((line) => JSON.parse(line) as LoggedEvent).filter(({ event }) => event === name);
  }
}
