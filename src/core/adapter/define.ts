import { Readable } from 'node:stream';
import { FleetError } from '../errors.ts';
import type { Adapter, AdapterCapabilities, RunEvent, RunTask } from './contract.ts';
import { LiveTurn } from './live-turn.ts';
import type { RunTurn } from './turn.ts';

export interface AdapterDefinition
  extends
    Pick<Adapter, 'vendor' | 'levels' | 'startupFiles' | 'remote'>,
    Partial<Pick<Adapter, 'authStatus' | 'availableModels' | 'quota' | 'terminal'>> {
  /**
   * Set `resume` if `runTurn` honours `turn.conversationId`, and `steer: 'mid-run'` if it calls
   * `turn.onSteer`. The rest follows from the definition.
   */
  capabilities?: Partial<Pick<AdapterCapabilities, 'resume' | 'steer' | 'peerMesh'>>;
  runTurn: RunTurn;
}

/**
 * Makes a whole adapter from a function that runs one turn. Running, resuming, streaming, steering,
 * stopping, time limits and the permission gate come with it, and `run` and `resume` never reject.
 *
 *     export default defineAdapter({
 *       vendor: 'parrot',
 *       async runTurn({ prompt, emit }) {
 *         emit({ type: 'text', text: prompt });
 *       },
 *     });
 */
export function defineAdapter(definition: AdapterDefinition): Adapter {
  const { runTurn, capabilities: declared = {}, quota, ...rest } = definition;
  const { resume = false, steer = resume ? 'turn' : 'none', peerMesh = false } = declared;
  const live = new Set<LiveTurn>();

  function start(task: RunTask, conversationId?: string): LiveTurn {
    const turn = new LiveTurn(definition.vendor, runTurn, task, conversationId);
    live.add(turn);
    void turn.result.finally(() => live.delete(turn));
    return turn;
  }

  function find(conversationId: string): LiveTurn | undefined {
    return conversationId ? [...live].find((turn) => turn.conversationId === conversationId) : undefined;
  }

  return {
    authStatus: () => Promise.resolve({ loggedIn: true }),
    availableModels: () => Promise.resolve([]),
    ...rest,
    capabilities: { resume, steer, peerMesh, quota: quota !== undefined, stream: true },

    async quota(account) {
      try {
        return (await quota?.(account)) ?? null;
      } catch {
        return null;
      }
    },

    run: (task) => start(task).result,

    async resume(conversationId, prompt, options) {
      if (resume && conversationId) return start({ ...options, prompt }, conversationId).result;
      const failure = {
        kind: 'lost-conversation',
        message: `${definition.vendor} cannot continue this conversation.`,
      } as const;
      return { vendor: definition.vendor, conversationId: '', text: '', status: 'error', failure };
    },

    stream: (task) => streamOf(task, start),

    async stop(conversationId) {
      await find(conversationId)?.stop();
    },

    ...(steer === 'mid-run' && {
      async steer(conversationId, message) {
        const turn = find(conversationId);
        if (!turn) throw new FleetError('The conversation has no turn under way.');
        await turn.steer(message);
      },
    }),
  };
}

async function* streamOf(task: RunTask, start: (task: RunTask) => LiveTurn): AsyncIterable<RunEvent> {
  const events = new Readable({ objectMode: true, read() {} });
  const turn = start({
    ...task,
    onEvent(event) {
      task.onEvent?.(event);
      events.push(event);
    },
  });
  void turn.result.then(() => events.push(null));
  try {
    yield* events as AsyncIterable<RunEvent>;
    // A failure also comes as `done`, since only a result can carry its kind.
    yield { type: 'done', result: await turn.result };
  } finally {
    await turn.stop();
  }
}
