import { writeFileSync } from 'node:fs';
import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises';
import { defineAdapter } from 'agent-fleet';

/** An agent that only talks: `batches` times `lines` lines of `width` characters, `pauseMs` apart. */
export default ({ batches = 0, lines = 1, width = 80, pauseMs = 0 }) =>
  defineAdapter({
    vendor: 'talker',
    async runTurn({ emit, signal }) {
      for (let batch = 0; batch < batches && !signal.aborted; batch++) {
        for (let line = 0; line < lines; line++) {
          emit({ type: 'text', text: `${`at ${Date.now()} `.padEnd(width - 2, 'word ')}\n\n` });
        }
        await (pauseMs ? sleep(pauseMs) : breathe());
      }
      writeFileSync('memory.txt', String(process.memoryUsage.rss()));
      return { text: 'Talked.' };
    },
  });
