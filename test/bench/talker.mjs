import { writeFileSync } from 'node:fs';
import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises';
import { defineAdapter } from 'agent-fleet';

/**
 * An agent that only talks: `batches` times `lines` events of `width` characters, a batch every `pauseMs`.
 * With `tools`, three of every four events belong to a tool call.
 */
export default ({ batches = 0, lines = 1, width = 80, pauseMs = 0, tools = false }) =>
  defineAdapter({
    vendor: 'talker',
    async runTurn({ emit, signal }) {
      const began = Date.now();
      for (let batch = 0, count = 0; batch < batches && !signal.aborted; batch++) {
        for (let line = 0; line < lines; line++, count++) {
          const words = `at ${Date.now()} `.padEnd(width - 2, 'word ');
          emit(tools ? workEvent(count, words) : { type: 'text', text: `${words}\n\n` });
        }
        await (pauseMs ? sleep(Math.max(0, began + (batch + 1) * pauseMs - Date.now())) : breathe());
      }
      writeFileSync('memory.txt', String(process.memoryUsage.rss()));
      return { text: 'Talked.' };
    },
  });

/** The nth event of an agent that says something, calls a tool, and gets its output and its result. */
export function workEvent(nth, words) {
  const id = `call-${Math.floor(nth / 4)}`;
  return [
    { type: 'text', text: `${words} with **bold** and \`code\`` },
    { type: 'tool', id, name: 'Bash', detail: words },
    { type: 'tool-output', id, text: `${words}\n` },
    { type: 'tool-result', id, ok: true },
  ][nth % 4];
}
