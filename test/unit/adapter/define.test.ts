import assert from 'node:assert/strict';
import { loadBuiltIn } from '../../../src/adapters/load.ts';
import { canSteer, canStream } from '../../../src/core/adapter/capabilities.ts';
import type { AgentRequest, ProgressEvent, RunTask } from '../../../src/core/adapter/contract.ts';
import { deferred, whenAborted } from '../../../src/core/adapter/deferred.ts';
import { defineAdapter } from '../../../src/core/adapter/define.ts';
import { AgentError } from '../../../src/core/adapter/failure.ts';
import type { RunTurn } from '../../../src/core/adapter/turn.ts';

const never = new Promise<never>(() => {});
const run = (runTurn: RunTurn, task?: Partial<RunTask>) =>
  defineAdapter({ vendor: 'test', runTurn }).run({ prompt: 'Go', ...task });

describe('defineAdapter', () => {
  it('claims no more than the definition gives', async () => {
    const adapter = defineAdapter({ vendor: 'test', runTurn: async () => {} });

    assert.deepEqual(adapter.capabilities, {
      resume: false,
      steer: 'none',
      peerMesh: false,
      quota: false,
      stream: true,
    });
    assert.deepEqual([canSteer(adapter), canStream(adapter)], [false, true]);
    assert.equal(await adapter.quota(), null);
    assert.equal((await adapter.resume('id', 'Go on')).failure?.kind, 'lost-conversation');
  });

  it('keeps messages apart, and takes the last as the result', async () => {
    const events: ProgressEvent[] = [];
    const result = await run(
      async ({ emit, endMessage }) => {
        emit({ type: 'text', text: 'First.' });
        endMessage();
        emit({ type: 'text', text: 'Sec' });
        emit({ type: 'text', text: 'ond.' });
      },
      { onEvent: (event) => events.push(event) },
    );

    assert.equal(events.map((event) => 'text' in event && event.text).join(''), 'First.\n\nSecond.');
    assert.deepEqual([result.status, result.text], ['ok', 'Second.']);
  });

  it('turns throws into failures of one line', async () => {
    const typed = await run(() => Promise.reject(new AgentError('limit', 'Spent.', '2030-01-01T00:00:00Z')));
    const plain = await run(() => {
      throw new Error('Broke\n  badly');
    });

    assert.deepEqual(typed.failure, { kind: 'limit', message: 'Spent.', resetAt: '2030-01-01T00:00:00Z' });
    assert.deepEqual([plain.status, plain.failure], ['error', { kind: 'other', message: 'Broke badly' }]);
  });

  it('gives null when the quota probe throws', async () => {
    const adapter = defineAdapter({ vendor: 'test', runTurn: async () => {}, quota: () => assert.fail() });
    assert.equal(await adapter.quota(), null);
  });

  it('starts nothing once stopped', async () => {
    let started = false;
    const result = await run(async () => void (started = true), { signal: AbortSignal.abort() });
    assert.deepEqual([result.status, started], ['stopped', false]);
  });

  it('stops a turn that ignores the signal', async () => {
    const stop = new AbortController();
    const result = await run(() => (stop.abort(), never), { signal: stop.signal });
    assert.equal(result.status, 'stopped');
  });

  it('takes a time limit too long for a timer as none', async () => {
    const result = await run(() => new Promise((resolve) => setTimeout(resolve, 20)), { timeoutMs: 2 ** 40 });
    assert.equal(result.status, 'ok');
  });

  it('stops the turn when its stream is abandoned', async () => {
    let stopped = false;
    const adapter = defineAdapter({
      vendor: 'test',
      async runTurn({ emit, signal }) {
        emit({ type: 'text', text: 'Hello' });
        await whenAborted(signal);
        stopped = true;
      },
    });
    for await (const event of adapter.stream!({ prompt: 'Go' })) if (event.type === 'text') break;
    assert.equal(stopped, true);
  });

  it('holds an early steer until the agent can take it', async () => {
    const heard = deferred<string>();
    const adapter = defineAdapter({
      vendor: 'test',
      capabilities: { resume: true, steer: 'mid-run' },
      async runTurn({ onSteer }) {
        await new Promise(setImmediate);
        onSteer(async (message) => heard.resolve(message));
        return { text: await heard.promise };
      },
    });
    const running = adapter.resume('id', 'Go on');
    await adapter.steer!('id', 'Left!');
    assert.equal((await running).text, 'Left!');
  });

  describe('the permission gate', () => {
    const requests: AgentRequest[] = [
      { kind: 'approval', title: 'Run', command: 'make all' },
      { kind: 'approval', title: 'Run', command: 'rm x' },
      { kind: 'approval', title: 'Write', detail: 'make all' },
      { kind: 'question', questions: [] },
    ];
    const decisions = async (task: Partial<RunTask>) => {
      const answers = run(
        async ({ ask }) => ({
          text: (await Promise.all(requests.map((one) => ask(one))))
            .map(({ decision }) => decision)
            .join(' '),
        }),
        task,
      );
      return (await answers).text;
    };
    const onRequest = async () => ({ decision: 'answer' as const, answers: [] });

    for (const [level, expected] of [
      ['read-only', 'deny deny deny answer'],
      ['edit', 'allow answer answer answer'],
      ['full', 'allow allow allow answer'],
    ] as const) {
      it(`at ${level}: ${expected}`, async () => {
        assert.equal(await decisions({ permissions: { level, allow: ['make *'] }, onRequest }), expected);
      });
    }

    it('refuses when the user cannot be asked', async () => {
      assert.equal(await decisions({}), 'deny deny deny deny');
      assert.equal(
        await decisions({ onRequest: () => Promise.reject(new Error('Gone')) }),
        'deny deny deny deny',
      );
    });
  });
});

describe('loadBuiltIn', () => {
  it('knows the built-ins by any of their names, and no others', async () => {
    assert.equal((await loadBuiltIn('Claude', {}))?.vendor, 'claude-code');
    assert.equal(loadBuiltIn('constructor', {}), undefined);
  });

  it('rejects an unknown option', async () => {
    await assert.rejects(
      loadBuiltIn('codex', { sandbox: true })!,
      (error) => error.constructor.name === 'FleetError' && /no option "sandbox"/.test(error.message),
    );
  });
});
