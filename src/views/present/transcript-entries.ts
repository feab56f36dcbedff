import type { AgentRequest, Answer, FileEdit } from '../../core/adapter/contract.ts';
import type { TranscriptEvent, TranscriptPage } from '../../core/state/transcript-event.ts';
import { cutProse, type Piece } from './cut-prose.ts';

export interface ToolEntry {
  type: 'tool';
  name: string;
  detail?: string;
  path?: string;
  output: string;
  edits?: FileEdit[];
  /** `unknown` when the agent reports no result, or the run ended first. */
  status: 'running' | 'ok' | 'failed' | 'unknown';
}

export interface RequestEntry {
  type: 'request';
  request: AgentRequest;
  outcome: Answer | 'open' | 'withdrawn';
}

type Folded = 'tool' | 'tool-output' | 'tool-result' | 'request' | 'answer';
type Content = Exclude<TranscriptEvent, { type: Folded }> | ToolEntry | RequestEntry;

/** One thing to draw. Its key is the place of its first event, which stays the same as pages come and go. */
export type Entry = Content & { key: string };

/** Joins pieces of prose, and gathers each tool call's output and each request's answer under it. */
export function entriesOf(pages: readonly TranscriptPage[]): Entry[] {
  const entries: Entry[] = [];
  const tools = new Map<string, ToolEntry>();
  const requests = new Map<string, RequestEntry>();
  let previous: TranscriptEvent | undefined;
  /** The message that is being read, as a piece for each page. */
  let prose: Piece[] = [];
  const endProse = (): void => {
    if (prose.length > 0) for (const piece of cutProse(prose)) entries.push({ type: 'text', ...piece });
    prose = [];
  };

  const fold = (event: TranscriptEvent, start: number, index: number): void => {
    const key = `${start}.${index}`;
    const add = <Added extends Content>(content: Added): Added => {
      const entry = { ...content, key };
      entries.push(entry);
      return entry;
    };
    const toolFor = (id: string): ToolEntry => {
      // The call itself may be on a page that is not loaded.
      const tool =
        tools.get(id) ?? add<ToolEntry>({ type: 'tool', name: 'Output', output: '', status: 'running' });
      tools.set(id, tool);
      return tool;
    };

    if (event.type !== 'text') endProse();
    switch (event.type) {
      case 'text': {
        const last = prose.at(-1);
        if (last && index > 0) last.text += event.text;
        else prose.push({ key, text: event.text });
        break;
      }
      case 'thinking': {
        const last = entries.at(-1);
        if (previous?.type === event.type && last?.type === event.type) last.text += event.text;
        else add(event);
        break;
      }
      case 'tool': {
        const tool = add<ToolEntry>({ ...event, output: '', status: event.id ? 'running' : 'unknown' });
        if (event.id) tools.set(event.id, tool);
        break;
      }
      case 'tool-output':
        toolFor(event.id).output += event.text;
        break;
      case 'tool-result': {
        const tool = toolFor(event.id);
        tool.output += event.output ?? '';
        tool.edits = event.edits;
        tool.status = event.ok ? 'ok' : 'failed';
        break;
      }
      case 'request':
        requests.set(
          event.id,
          add<RequestEntry>({ type: 'request', request: event.request, outcome: 'open' }),
        );
        break;
      case 'answer': {
        const request = requests.get(event.id);
        if (request) request.outcome = event.answer ?? 'withdrawn';
        break;
      }
      case 'run-started':
      case 'run-ended':
        for (const tool of tools.values()) if (tool.status === 'running') tool.status = 'unknown';
        for (const request of requests.values())
          if (request.outcome === 'open') request.outcome = 'withdrawn';
        tools.clear();
        add(event);
        break;
      default:
        add(event);
    }
    previous = event;
  };

  for (const { events, start } of pages) events.forEach((event, index) => fold(event, start, index));
  endProse();
  return entries;
}

/** About how many lines are drawn while the view follows. The browser's work for each frame grows with them. */
const FOLLOWING_LINES = 120;
const LINE_LENGTH = 100;

/** Where the entries begin that are worth drawing for a reader who follows the end. */
export function startOfTail(entries: readonly Entry[]): number {
  let lines = 0;
  const start = entries.findLastIndex(
    (entry) =>
      (lines += entry.type === 'text' ? Math.ceil(entry.text.length / LINE_LENGTH) : 1) > FOLLOWING_LINES,
  );
  return Math.max(0, start);
}
