import type { ContentChunk, SessionUpdate, ToolKind } from '@agentclientprotocol/sdk';
import type { FileEdit } from '../../core/adapter/contract.ts';
import type { AgentError } from '../../core/adapter/failure.ts';
import type { Turn } from '../../core/adapter/turn.ts';
import type { Descriptor } from './descriptor.ts';
import { commandInInput, editsOf, merge, pathsOf, textOf, type ToolCall } from './tool-call.ts';

const toolNames: Partial<Record<ToolKind, string>> = {
  read: 'Read',
  edit: 'Edit',
  delete: 'Delete',
  move: 'Move',
  search: 'Search',
  execute: 'Shell',
  fetch: 'Fetch',
};

interface OpenCall {
  call: ToolCall;
  shown?: boolean;
  /** The last that the agent showed, which for some is in the request for approval. */
  edits?: FileEdit[];
  /** Each update repeats the output so far. */
  output: string;
}

/** Turns what an agent says and does into events. */
export class Translator {
  /** An error that the agent reported, and has not gone on from. */
  fault?: AgentError;
  /** How many pieces of prose and tool calls the model has come out with. */
  moves = 0;

  private readonly turn: Turn;
  private readonly descriptor: Descriptor;
  private readonly calls = new Map<string, OpenCall>();
  private messageId?: string | null;

  constructor(turn: Turn, descriptor: Descriptor) {
    this.turn = turn;
    this.descriptor = descriptor;
  }

  take(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        return this.onProse('text', update);
      case 'agent_thought_chunk':
        return this.onProse('thinking', update);
      case 'tool_call':
      case 'tool_call_update':
        return this.onCall(update);
      default:
    }
  }

  /** Shows a call that the agent asks about, and gives what it had said of that call before. */
  recall(asked: ToolCall): ToolCall | undefined {
    const open = this.calls.get(asked.toolCallId);
    if (!open) return undefined;
    open.edits = editsOf(asked) ?? open.edits;
    this.show(open, { ...asked, kind: open.call.kind });
    return open.call;
  }

  private onProse(type: 'text' | 'thinking', { content, messageId }: ContentChunk): void {
    if (content.type !== 'text') return;
    const aside = type === 'text' && this.descriptor.aside?.(content.text);
    if (aside) {
      this.fault ??= aside.error;
      if (aside.note)
        this.turn.emit({ type: 'note', level: aside.error ? 'warning' : 'info', text: aside.note });
      return;
    }
    if (messageId !== this.messageId) this.turn.endMessage();
    this.messageId = messageId;
    this.moved();
    this.turn.emit({ type, text: content.text });
  }

  private onCall(update: ToolCall): void {
    const id = update.toolCallId;
    const known = this.calls.get(id);
    if (!known) this.moved();
    const open = known ?? { call: update, output: '' };
    const call = (open.call = merge(open.call, update));
    open.edits = editsOf(update) ?? open.edits;
    this.calls.set(id, open);
    // A pending call may not have its arguments yet.
    if (call.status === 'pending' && !known) return;
    this.show(open, call);

    const whole = known || isOver(call) ? textOf(update) : '';
    const fresh = whole.startsWith(open.output) ? whole.slice(open.output.length) : whole;
    if (isOver(call)) {
      const ok = call.status === 'completed';
      const edits = ok && open.edits;
      this.turn.emit({
        type: 'tool-result',
        id,
        ok,
        ...(fresh && { output: fresh }),
        ...(edits && { edits }),
      });
      this.calls.delete(id);
    } else if (fresh && whole.startsWith(open.output)) {
      open.output = whole;
      this.turn.emit({ type: 'tool-output', id, text: fresh });
    }
  }

  private show(open: OpenCall, call: ToolCall): void {
    if (open.shown) return;
    open.shown = true;
    const { toolCallId: id, kind, title } = call;
    const { commandOf = commandInInput } = this.descriptor;
    const name = toolNames[kind ?? 'other'];
    const [path] = kind === 'execute' || kind === 'search' ? [] : pathsOf(call);
    const detail = commandOf(call) ?? path ?? (name && title);
    this.turn.emit({
      type: 'tool',
      id,
      name: name ?? call.name ?? title ?? 'Tool',
      ...(detail && { detail }),
      ...(path && { path }),
    });
  }

  private moved(): void {
    this.moves++;
    this.fault = undefined;
  }
}

function isOver({ status }: ToolCall): boolean {
  return status === 'completed' || status === 'failed';
}
