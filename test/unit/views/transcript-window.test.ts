import assert from 'node:assert/strict';
import { setImmediate as settle } from 'node:timers/promises';
import fc from 'fast-check';
import type { TranscriptPage } from '../../../src/core/state/transcript-event.ts';
import { TranscriptWindow } from '../../../src/views/present/transcript-window.ts';

const PAGE = 128_000;

/** A window on a transcript that is nothing but its size, and the same events on every page. */
function openWindow(events: TranscriptPage['events'] = []) {
  const page = (start: number, end: number): TranscriptPage => ({ start, end, events });
  const view = { size: 0, pages: [] as TranscriptPage[], reads: 0 };
  let grown = () => {};
  const window = new TranscriptWindow({
    read: async (before = view.size) => page(Math.max(0, before - PAGE), before),
    next: async (from) => {
      view.reads++;
      while (view.size === from) await new Promise<void>((resolve) => (grown = resolve));
      return page(from, Math.min(view.size, from + PAGE));
    },
    draw: async (pages) => void (view.pages = pages),
  });
  void window.open();
  const write = (bytes: number) => {
    view.size += bytes;
    grown();
    return settle();
  };
  return { window, view, write, held: () => view.pages.at(-1)!.end - view.pages[0].start };
}

describe('the loaded stretch of a transcript', () => {
  it('has no gap or overlap, and ends up at the end, whatever the agent and the reader do', () => {
    const step = fc.oneof(fc.integer({ min: 1, max: 2_000_000 }), fc.boolean(), fc.constant('earlier'));
    const property = fc.asyncProperty(fc.array(step, { maxLength: 30 }), async (steps) => {
      const { window, view, write } = openWindow();
      await settle();
      for (const each of [...steps, true]) {
        if (typeof each === 'number') await write(each);
        else if (typeof each === 'boolean') window.follow(each);
        else await window.loadEarlier();
        await settle();
        view.pages.slice(1).forEach(({ start }, index) => assert.equal(start, view.pages[index].end));
      }
      assert.equal(view.pages.at(-1)!.end, view.size);
    });
    return fc.assert(property, { seed: 1 });
  });

  it('skips to the end of a flood instead of reading through it', async () => {
    const { view, write, held } = openWindow();
    await write(1_000_000_000);
    assert.equal(view.pages.at(-1)!.end, view.size);
    assert.ok(held() < 1_000_000);
    assert.ok(view.reads < 5);
  });

  it('holds fewer bytes when they are many small tool calls', async () => {
    const [prose, calls] = [openWindow(), openWindow(Array(10).fill({ type: 'tool', name: 'Read' }))];
    for (let page = 0; page < 100; page++) await Promise.all([prose.write(1000), calls.write(1000)]);
    assert.deepEqual([prose.held(), calls.held()], [100_000, 20_000]);
  });

  it('keeps what a reader has scrolled to, and stops reading rather than grow', async () => {
    const { window, view, write, held } = openWindow();
    await write(100);
    window.follow(false);
    await write(1_000_000_000);
    assert.equal(view.pages[0].start, 0);
    assert.ok(held() < 1_000_000);
  });
});
