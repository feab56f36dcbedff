import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Adapter } from '../../core/adapter/contract.ts';
import { defineAdapter } from '../../core/adapter/define.ts';
import { AgentError, failureOf } from '../../core/adapter/failure.ts';
import type { Turn, TurnOutcome } from '../../core/adapter/turn.ts';
import { watchChildren, type Child } from './children.ts';
import type { AgentSession, FleetAdapter } from './fleet-adapter.ts';

const POLL_MS = 1000;
/** How often in a row `isAlive` may throw, since it may go over a network. */
const MAX_MISSED_POLLS = 5;

/** Makes an `Adapter` of a `FleetAdapter`. Output and exit code come from the process that `start` spawns. */
export function fromFleetAdapter(agent: FleetAdapter): Adapter {
  const adapter = {
    remote: false,
    ...defineAdapter({
      vendor: agent.name,
      // A `send` that takes no message would drop it.
      capabilities: { steer: agent.send.length < 2 ? 'none' : 'mid-run' },
      async runTurn(turn) {
        const { session, child } = await start(agent, turn);
        adapter.remote = !session.pid;
        return attend(agent, session, turn, child);
      },
    }),
  };
  return adapter;
}

async function start(agent: FleetAdapter, turn: Turn): Promise<{ session: AgentSession; child?: Child }> {
  const { id = randomUUID(), branch = '', agent: name = agent.name, depends = [] } = turn.mission ?? {};
  const mission = { id, branch, brief: turn.prompt, agent: name, depends: [...depends] };
  const ownFolder = process.cwd();
  process.chdir(turn.cwd);
  const [session, children] = await watchChildren(() => agent.start(mission))
    .catch((error: unknown) => Promise.reject(startError(agent, error)))
    .finally(() => process.chdir(ownFolder));

  const last = children.at(-1);
  if (!session.pid && last && !last.process.pid) throw startError(agent, await last.ended);
  return { session, child: children.find(({ process }) => process.pid === session.pid) };
}

function startError({ name }: FleetAdapter, error: unknown): AgentError {
  const { code, path, syscall, cause } = Object(error) as NodeJS.ErrnoException;
  if (code === 'ENOENT' && syscall?.startsWith('spawn'))
    return new AgentError('unavailable', `${name} is not installed: "${path}" was not found.`);
  if (code === 'E2BIG')
    return new AgentError(
      'other',
      `The brief is too long for the command line of ${name}. Send it on stdin.`,
    );
  return new AgentError('other', `${name} could not start: ${failureOf(cause ?? error).message}`);
}

async function attend(
  agent: FleetAdapter,
  session: AgentSession,
  turn: Turn,
  child?: Child,
): Promise<TurnOutcome> {
  turn.emit({ type: 'session', conversationId: randomUUID() });
  turn.onSteer(async (message) => {
    if (!(await agent.isAlive(session))) throw new Error('The agent has ended.');
    await agent.send(session, message);
  });
  const closeOutput = child && showOutput(child, turn);
  try {
    await untilOver(agent, session, turn.signal, child);
  } catch (error) {
    closeOutput?.(false);
    await agent.stop(session);
    throw error;
  }

  // It may say that it is finished while its process waits for more.
  const isLingering = child?.isRunning;
  if (isLingering) await agent.stop(session);
  const ending = isLingering ? undefined : await child?.ended;
  closeOutput?.(!ending);
  const { stdout = '', stderr = '' } = child?.tail ?? {};
  if (ending === 0) return { text: stdout.trim() };
  if (ending !== undefined) {
    const how = typeof ending === 'number' ? `exited with code ${ending}` : `was ended by ${ending}`;
    const complaint = (stderr.trim() || stdout.trim()).split('\n').slice(-5).join(' ').slice(-500);
    throw new AgentError('other', `${agent.name} ${how}. ${complaint}`);
  }
  turn.emit({
    type: 'note',
    level: 'warning',
    text: `${agent.name} has ended, and cannot say if it succeeded.`,
  });
  return { text: stdout.trim(), unconfirmed: true };
}

async function untilOver(
  agent: FleetAdapter,
  session: AgentSession,
  signal: AbortSignal,
  child?: Child,
): Promise<void> {
  for (let missed = 0; ;) {
    await Promise.race([sleep(POLL_MS, undefined, { signal }), ...(child?.isRunning ? [child.ended] : [])]);
    // Only a launcher that succeeded can have left an agent at work.
    if (child && !child.isRunning && child.process.exitCode !== 0) return;
    try {
      if (!(await agent.isAlive(session))) return;
      missed = 0;
    } catch (error) {
      if (++missed === MAX_MISSED_POLLS)
        throw new AgentError('other', `Lost touch with ${agent.name}: ${failureOf(error).message}`);
    }
  }
}

/** Standard output is the agent's words, and standard error a step of its own. Returns how to end that step. */
function showOutput(child: Child, { emit }: Turn): (ok: boolean) => void {
  let id: string | undefined;
  child.follow((pipe, text) => {
    if (pipe === 'stdout') return emit({ type: 'text', text });
    if (!id) emit({ type: 'tool', id: (id = randomUUID()), name: 'Standard error' });
    emit({ type: 'tool-output', id, text });
  });
  return (ok) => void (id && emit({ type: 'tool-result', id, ok }));
}
