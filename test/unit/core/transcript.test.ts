import assert from 'node:assert/strict';
import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Secrets } from '../../../src/core/secrets.ts';
import { appendToTranscript, TranscriptWriter } from '../../../src/core/state/transcript-writer.ts';
import { readTranscript, readTranscriptFrom } from '../../../src/core/state/transcript.ts';
import { SEEDED, useScratch } from './scratch.ts';

const prompt = (text) => ({ type: 'prompt', from: 'user', text }) as const;

async function forwards(path) {
  const events = [];
  for (let at = 0, page; (page = await readTranscriptFrom(path, at)).end > at; at = page.end)
    events.push(...page.events);
  return events;
}

describe('a transcript', () => {
  const scratch = useScratch();

  it('reads the same forwards and backwards, with lines of any length', async () => {
    const lengths = fc.array(fc.oneof(fc.nat(50), fc.nat(200_000)), { minLength: 1, maxLength: 8 });
    const property = fc.asyncProperty(lengths, async (sizes) => {
      const path = join(scratch(), 'log');
      const events = sizes.map((size, index) => prompt(`${index}${'é'.repeat(size)}`));
      appendToTranscript(path, ...events);
      const backwards = [];
      for (let before; before !== 0;) {
        const page = await readTranscript(path, before);
        backwards.unshift(...page.events);
        before = page.start;
      }
      assert.deepEqual([await forwards(path), backwards], [events, events]);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 25 });
  });

  it('loses only the line that a crash tore', async () => {
    const path = join(scratch(), 'log');
    appendToTranscript(path, prompt('before'));
    appendFileSync(path, '{"type":"te');
    assert.deepEqual((await readTranscript(path)).events, [prompt('before')]);
    appendToTranscript(path, prompt('after'));
    assert.deepEqual(await forwards(path), [prompt('before'), prompt('after')]);
  });

  it('is capped in bytes, under a flood of text or of steps, and still keeps what the user says', async () => {
    const text = '語'.repeat(3000);
    for (const event of [
      { type: 'text', text },
      { type: 'tool-result', id: '1', ok: true, output: text },
    ]) {
      const path = join(scratch(), 'log');
      const writer = new TranscriptWriter(path, new Secrets(), 2 ** 20);
      for (const it of [...Array(300).fill(event), prompt('Stop that')]) {
        writer.write(it);
        writer.flush();
      }
      assert.ok(statSync(path).size < 1.2 * 2 ** 20);
      assert.deepEqual(
        (await forwards(path)).filter(({ type }) => type !== event.type).map((it) => it.text),
        ['This run passed 1 MB of output. The rest is left out.', 'Stop that'],
      );
    }
  });

  it('masks a secret however the stream is cut, and keeps all other text', async () => {
    const secret = 'abab-secret-abab';
    const pieces = fc.array(fc.constantFrom(secret, 'ab', 'abab-sec', ' ', '"', '\n'), { maxLength: 12 });
    const property = fc.asyncProperty(pieces, fc.integer({ min: 1, max: 20 }), async (parts, size) => {
      const path = join(scratch(), 'log');
      const secrets = new Secrets();
      secrets.add(secret);
      const writer = new TranscriptWriter(path, secrets);
      const whole = parts.join('');
      for (let at = 0; at < whole.length; at += size) {
        writer.write({ type: 'text', text: whole.slice(at, at + size) });
        writer.flush();
      }
      writer.write(prompt(''));
      writer.flush();
      assert.equal((await forwards(path)).map(({ text }) => text).join(''), whole.replaceAll(secret, '•••'));
    });
    await fc.assert(property, SEEDED);
  });
});
