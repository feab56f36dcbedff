import type { AgentRequest, Answer, FileEdit } from '../../core/adapter/contract.ts';
import type { TranscriptEvent, TranscriptPage } from '../../core/state/transcript-event.ts';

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

  const fold = (event: TranscriptEvent, key: string): void => {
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

    switch (event.type) {
      case 'text':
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

  for (const { events, start } of pages) events.forEach((event, index) => fold(event, `${start}.${index}`));
  return entries;
}
