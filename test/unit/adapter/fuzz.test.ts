// Seeded fuzzing of the parsers that read what an agent prints.
import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { StreamResponse } from '@a2a-js/sdk';
import fc from 'fast-check';
import { Progress } from '../../../src/adapters/a2a/progress.ts';
import { Translator as AcpTranslator } from '../../../src/adapters/acp/translate.ts';
import { Translator as AiderTranslator } from '../../../src/adapters/aider/translate.ts';
import { describeCall } from '../../../src/adapters/amp/tools.ts';
import { createTranslator as codexTranslator } from '../../../src/adapters/codex/translate.ts';
import { createTranslator as streamTranslator } from '../../../src/adapters/stream-json/translate.ts';
import { LiveTurn } from '../../../src/core/adapter/live-turn.ts';
import { splitCommand } from '../../../src/core/adapter/shell-words.ts';
import { FleetError } from '../../../src/core/errors.ts';
import { readAnswer } from '../../../src/core/plan/answer.ts';
import { readJsonLines, readLines } from '../../../src/core/process/lines.ts';

const seeded = { seed: 7, numRuns: 300 };
const anyText = fc.string({ unit: 'binary', maxLength: 20 });
const anyJson = fc.jsonValue({ maxDepth: 2 });
const textOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 20 });

/** The value with one of its parts, at any depth, replaced or left out. */
function mutated(value): fc.Arbitrary<unknown> {
  const replaced = fc.oneof(anyJson, fc.constantFrom(undefined, null, '', 0, [], {}));
  if (typeof value !== 'object' || value === null) return replaced;
  const parts = Object.keys(value).map((key) => ({
    weight: 3,
    arbitrary: mutated(value[key]).map((part) => Object.assign(structuredClone(value), { [key]: part })),
  }));
  return fc.oneof({ weight: 1, arbitrary: replaced }, ...parts);
}

/** Runs a turn, and gives the events that come out of it. */
async function eventsOf(runTurn) {
  const events = [];
  const result = await new LiveTurn('agent', runTurn, { prompt: '', onEvent: (event) => events.push(event) })
    .result;
  assert.equal(result.status, 'ok', result.failure?.message);
  return events;
}

const proseIn = (events) => events.flatMap(({ type, text }) => (type === 'text' ? text : [])).join('');

const assistant = (...content) => ({ type: 'assistant', message: { content } });
const streamJson = {
  say: (text) => assistant({ type: 'text', text }),
  samples: [
    assistant({ type: 'text', text: 'Hello.' }, { type: 'thinking', thinking: 'Hm.' }),
    assistant({ type: 'tool_use', id: 't', name: 'edit_file', input: { path: 'a', file_path: 'a' } }),
    {
      ...assistant({ type: 'tool_use', id: 'u', name: 'Bash', input: { command: 'ls' } }),
      parent_tool_use_id: 't',
    },
    { type: 'stream_event', event: { type: 'message_start', message: { id: 'm' }, delta: { text: 'He' } } },
    { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't', content: 'Done.' }] } },
    {
      type: 'user',
      message: { content: [{ type: 'tool_result', tool_use_id: 't' }] },
      tool_use_result: { filePath: 'a', structuredPatch: [{ oldStart: 1, lines: ['+a'] }] },
    },
  ],
};
const codexItem = (item) =>
  ['started', 'completed'].map((step) => ({ method: `item/${step}`, params: { item } }));
const a2aMessage = (messageId, part) => ({ messageId, role: 'ROLE_AGENT', parts: [part] });

const formats = {
  'Claude Code': { ...streamJson, create: streamTranslator },
  Amp: { ...streamJson, create: (turn) => streamTranslator(turn, describeCall) },
  Codex: {
    create: codexTranslator,
    say: (text) => codexItem({ type: 'agentMessage', id: text, text })[1],
    samples: [
      { method: 'item/agentMessage/delta', params: { itemId: 'm', delta: 'He' } },
      { method: 'item/reasoning/summaryTextDelta', params: { itemId: 'r', delta: 'Hm' } },
      { method: 'item/commandExecution/outputDelta', params: { itemId: 'c', delta: 'a' } },
      ...codexItem({
        type: 'agentMessage',
        id: 'm',
        text: 'Hello.',
        questions: [{ title: 'Why?', options: ['A'] }],
      }),
      ...codexItem({
        type: 'commandExecution',
        id: 'c',
        command: 'ls',
        status: 'completed',
        aggregatedOutput: 'a',
      }),
      ...codexItem({
        type: 'fileChange',
        id: 'f',
        changes: [{ path: 'a', kind: { type: 'add' }, diff: 'a' }],
      }),
    ],
  },
  ACP: {
    create(turn) {
      const translator = new AcpTranslator(turn, {});
      return (update) => translator.take(update);
    },
    say: (text) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } }),
    samples: [
      { sessionUpdate: 'agent_thought_chunk', messageId: 'm', content: { type: 'text', text: 'Hm.' } },
      {
        sessionUpdate: 'tool_call',
        toolCallId: 't',
        kind: 'execute',
        title: 'ls',
        rawInput: { command: 'ls' },
      },
      {
        sessionUpdate: 'tool_call_update',
        toolCallId: 't',
        status: 'completed',
        content: [
          { type: 'diff', path: 'a', oldText: 'a', newText: 'b' },
          { type: 'content', content: { type: 'text', text: 'Done.' } },
        ],
      },
    ],
  },
  A2A: {
    create(turn) {
      const progress = new Progress(turn);
      return (event) => progress.apply(StreamResponse.fromJSON(event).payload);
    },
    say: (text) => ({ message: a2aMessage(text, { text }) }),
    samples: [
      { task: { id: 't', contextId: 'c', history: [a2aMessage('m', { data: { a: 1 } })] } },
      { statusUpdate: { status: { state: 'TASK_STATE_WORKING', message: a2aMessage('n', { url: 'a' }) } } },
      { artifactUpdate: { append: true, artifact: { artifactId: 'a', parts: [{ text: 'He' }] } } },
    ],
  },
};

describe('a message translator', () => {
  for (const [name, { create, say, samples }] of Object.entries(formats)) {
    it(`for ${name} loses no text around broken messages, and shows only text as text`, () => {
      const message = fc.oneof(anyJson, fc.constantFrom(...samples), ...samples.map(mutated));
      const line = fc.oneof(
        { weight: 9, arbitrary: message.map((it) => JSON.stringify(it)) },
        { weight: 1, arbitrary: anyText },
      );
      const property = fc.asyncProperty(fc.array(line, { maxLength: 6 }), async (noise) => {
        const lines = [JSON.stringify(say('Before.')), ...noise, JSON.stringify(say('After.'))];
        const events = await eventsOf((turn) => {
          const output = Readable.from(lines.join('\n'));
          readJsonLines(output, create(turn));
          return finished(output);
        });

        assert.match(proseIn(events), /^Before\..*After\.$/s);
        for (const { text = '', output = '', detail = '', name = '', path = '' } of events)
          for (const field of [text, output, detail, name, path]) assert.equal(typeof field, 'string');
      });
      return fc.assert(property, seeded);
    });
  }
});

describe("Aider's text parser", () => {
  it('keeps every line of a reply, even one that looks like a notice, in any batches', () => {
    const line = textOf(
      'a',
      ' ',
      '> ',
      '```',
      'Tokens: ',
      'Running ',
      'Applied edit to ',
      '<<<<<<< SEARCH',
      '► ',
    );
    const notices = ['Tokens: 1 sent, 1 received.', 'Applied edit to b.txt'];
    const property = fc.asyncProperty(fc.array(fc.array(line)), async (batches) => {
      const events = await eventsOf(async (turn) => {
        const translator = new AiderTranslator(turn, { root: '/', notices });
        for (const lines of [['First.'], ...batches, ['Last.'], notices]) translator.onLines(lines);
      });

      assert.equal(proseIn(events), ['First.', ...batches.flat(), 'Last.'].join('\n'));
      assert.deepEqual(
        events.flatMap(({ detail }) => detail ?? []),
        ['b.txt'],
      );
    });
    return fc.assert(property, seeded);
  });
});

describe('the line reader', () => {
  it('gives the same lines, cut to the limit, wherever the bytes are split', () => {
    const lines = fc.array(textOf('a', ' ', 'ä', '語'));
    const property = fc.asyncProperty(
      lines,
      fc.constantFrom('\n', '\r\n'),
      fc.integer({ min: 1, max: 9 }),
      async (sent, end, size) => {
        const bytes = Buffer.from(sent.map((line) => line + end).join(''));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
          bytes.subarray(at * size, (at + 1) * size),
        );
        const stream = Readable.from(chunks, { objectMode: false });
        const read: string[] = [];
        readLines(stream, (line) => read.push(line), 8);
        await finished(stream);
        assert.deepEqual(
          read,
          sent.map((line) => line.slice(0, 8)),
        );
      },
    );
    return fc.assert(property, seeded);
  });

  it('takes a message of 32 million characters, and warns of a much longer one', async () => {
    const message = (length) => `{"text":"${'a'.repeat(length)}"}\n`;
    const stream = Readable.from([32e6, 34e6, 1].map(message));
    const seen = [];
    readJsonLines<{ text: string }>(
      stream,
      ({ text }) => seen.push(text.length),
      () => seen.push('warning'),
    );
    await finished(stream);
    assert.deepEqual(seen, [32e6, 'warning', 1]);
  });
});

describe('splitCommand on any text', () => {
  it('gives back the words that were quoted', () => {
    const words = fc.array(
      anyText.filter((word) => !word.includes('\0')),
      { minLength: 1 },
    );
    const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;
    fc.assert(
      fc.property(words, (sent) => assert.deepEqual(splitCommand(sent.map(quoted).join(' ')), [sent])),
      seeded,
    );
  });

  it('declines a long command with an open quote', () => {
    const property = fc.property(
      textOf('a', ' ', '\\a', '2>&1', ';'),
      fc.constantFrom('"', "'"),
      (text, quote) => assert.equal(splitCommand(`${quote}${text.repeat(1000)}`), undefined),
    );
    fc.assert(property, { ...seeded, numRuns: 30 });
  });
});

describe("a planner's answer", () => {
  const words = textOf('a', ' ', '"', '\n', '```', '\u2028', '```json', '\\', '{');
  const missions = fc.array(
    fc.record({ id: words, brief: words, depends: fc.array(words) }, { noNullPrototype: true }),
    { minLength: 1, maxLength: 3 },
  );

  it('is found after prose and drafts, whatever its briefs hold', () => {
    const before = fc.array(
      fc.constantFrom('Here it is.\n', '```c++\nls\n```\n', '```\n{}\n```\n', '```\n```\n'),
    );
    const property = fc.property(before, missions, fc.constantFrom('\n', '\r\n'), (prose, planned, end) => {
      const answer = `${prose.join('')}\`\`\`json\n${JSON.stringify({ missions: planned }, null, 2)}\n\`\`\`\nDone.`;
      assert.deepEqual(readAnswer(answer.replaceAll('\n', end)), planned);
    });
    fc.assert(property, seeded);
  });

  it('is read as missions or refused with a reason, whatever it is', () => {
    const broken = mutated({ missions: [{ id: 'a', brief: 'Do it.', depends: ['b'] }] });
    const property = fc.property(
      fc.oneof(
        words,
        broken.map((plan) => JSON.stringify(plan ?? null)),
      ),
      (answer) => {
        let read;
        try {
          read = readAnswer(answer);
        } catch (error) {
          return error instanceof FleetError;
        }
        return read.every(({ id, brief, depends }) =>
          [id, brief, ...depends].every((it) => typeof it === 'string'),
        );
      },
    );
    fc.assert(property, seeded);
  });
});
