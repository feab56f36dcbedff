import { canStream } from './capabilities.ts';
import type { Adapter, RunResult, RunTask } from './contract.ts';

/** Runs a conversation's first turn. It streams where it can, since a bare `run` shows nothing until it ends. */
export async function openConversation(adapter: Adapter, { onEvent, ...task }: RunTask): Promise<RunResult> {
  if (!canStream(adapter)) return adapter.run({ ...task, onEvent });
  const unfinished = { vendor: adapter.vendor, conversationId: '', text: '' };
  for await (const event of adapter.stream(task)) {
    if (event.type === 'done') return event.result;
    if (event.type === 'error') return { ...unfinished, status: 'error', text: event.message };
    onEvent?.(event);
  }
  return { ...unfinished, status: 'incomplete' };
}
