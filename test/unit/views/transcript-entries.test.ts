import assert from 'node:assert/strict';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import type { TranscriptEvent } from '../../../src/core/state/transcript-event.ts';
import { entriesOf, startOfTail } from '../../../src/views/present/transcript-entries.ts';

/** Each event on a page of its own, which is the hardest way for them to come. */
const fold = (events: TranscriptEvent[]) =>
  entriesOf(events.map((event, start) => ({ events: [event], start, end: start + 1 })));

function summarize(...events: TranscriptEvent[]): string[] {
  return fold(events).map((entry) => {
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

  it('cut a long message only between blocks, and leave the earlier pieces alone as it grows', () => {
    const block = fc.constantFrom(
      'Some *prose*.',
      '# Title',
      '```js\none\n\ntwo\n```',
      '````\n```\n\ninner\n\n```\n````',
      '~~~\n```\n\nnot closed\n~~~',
      '```inline``` code',
      '```\n```js\n\nstill code\n```',
      '- item\n\n  more of it\n\n- next\n\nAfter.',
    );
    const render = (source: string) => new MarkdownIt().render(source);
    const blocks = fc.array(block, { minLength: 30, maxLength: 60 });
    const property = fc.property(blocks, fc.integer({ min: 1, max: 99 }), (some, size) => {
      const message = ['Long. '.repeat(800), ...some, 'Last.'].join('\n\n');
      const events = message.match(new RegExp(`.{1,${size}}`, 'gs'))!.map(text);
      const pieces = summarize(...events);
      assert.ok(pieces.length > 1);
      assert.equal(pieces.map(render).join(''), render(message));
      assert.equal(new Set(fold(events).map(({ key }) => key)).size, pieces.length);
      const grown = fold([...events, text('\n\nMore.')]);
      assert.deepEqual(grown.slice(0, pieces.length - 1), fold(events).slice(0, -1));
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('have a tail that is bounded, and holds the last one however long that is', () => {
    const calls = Array.from({ length: 5000 }, () => tool('Read'));
    assert.equal(startOfTail(fold(calls.slice(0, 50))), 0);
    assert.ok(startOfTail(fold(calls)) > 4800);
    assert.equal(startOfTail(fold([...calls, text('Long. '.repeat(10_000))])), 5000);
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
