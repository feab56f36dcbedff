import assert from 'node:assert/strict';
import type { TranscriptEvent } from '../../../src/core/state/transcript-event.ts';
import { entriesOf } from '../../../src/views/present/transcript-entries.ts';

/** Each event on a page of its own, which is the hardest way for them to come. */
function summarize(...events: TranscriptEvent[]): string[] {
  const pages = events.map((event, start) => ({ events: [event], start, end: start + 1 }));
  return entriesOf(pages).map((entry) => {
    if (entry.type === 'tool') return `${entry.name} ${entry.status} ${entry.output}`.trim();
    if (entry.type === 'request') return `request ${entry.outcome}`;
    return 'text' in entry ? entry.text : entry.type;
  });
}

const text = (words: string): TranscriptEvent => ({ type: 'text', text: words });
const tool = (name: string, id?: string): TranscriptEvent => ({ type: 'tool', name, id });
const ended: TranscriptEvent = { type: 'run-ended', at: 0, state: 'stopped' };

describe("a transcript's entries", () => {
  it('join pieces of prose unless another event came between', () => {
    const result: TranscriptEvent = { type: 'tool-result', id: 'a', ok: true };
    assert.deepEqual(summarize(tool('Read', 'a'), text('On'), text('e'), result, text('Two')), [
      'Read ok',
      'One',
      'Two',
    ]);
  });

  it('keep the output of calls that overlap apart', () => {
    const entries = summarize(
      tool('Build', 'a'),
      tool('Test', 'b'),
      { type: 'tool-output', id: 'a', text: 'a1' },
      { type: 'tool-output', id: 'b', text: 'b1' },
      { type: 'tool-result', id: 'a', ok: false, output: 'a2' },
    );
    assert.deepEqual(entries, ['Build failed a1a2', 'Test running b1']);
  });

  it('show output whose call is on a page that is not loaded', () => {
    assert.deepEqual(summarize({ type: 'tool-output', id: 'a', text: 'late' }), ['Output running late']);
  });

  it('leave nothing running or open once a run has ended', () => {
    const request: TranscriptEvent = {
      type: 'request',
      id: 'r',
      request: { kind: 'approval', title: 'Run' },
    };
    const entries = summarize(tool('Setup', 'a'), request, ended, tool('Setup', 'a'));
    assert.deepEqual(entries, ['Setup unknown', 'request withdrawn', 'run-ended', 'Setup running']);
  });
});
