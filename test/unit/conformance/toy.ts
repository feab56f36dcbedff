import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import type { Step, Subject } from '../../../src/conformance/index.ts';
import { whenAborted } from '../../../src/core/adapter/deferred.ts';
import { defineAdapter, type Adapter, type Turn } from '../../../src/index.ts';

/** An honest adapter with every capability and level, whose agent runs in this process. */
export function toySubject(): Subject & { adapter: Required<Adapter> } {
  const scripts = new Map<string, Step[]>();
  const conversations = new Map<string, string[]>();
  let usedPercent = 0;
  let working = 0;

  async function take(step: Step, turn: Turn): Promise<void> {
    const approves = async (request) =>
      (await turn.ask({ kind: 'approval', title: step.kind, ...request })).decision === 'allow';
    if (step.kind === 'say') turn.emit({ type: 'text', text: step.text });
    if (step.kind === 'wait') await Promise.race([step.until(), whenAborted(turn.signal)]);
    if (step.kind === 'fail') throw new Error('The model refused.');
    if (step.kind === 'message') conversations.get(step.conversationId)?.push(step.text);
    if (step.kind === 'run' && (await approves({ command: step.command })))
      execFileSync(process.execPath, step.command.split(' ').slice(1), { cwd: turn.cwd });
    if (step.kind === 'write') {
      const isFree = step.path.startsWith(turn.cwd) && turn.permissions.level === 'edit';
      if (isFree || (await approves({ detail: step.path }))) writeFileSync(step.path, step.content);
    }
  }

  const adapter = defineAdapter({
    vendor: 'toy',
    capabilities: { resume: true, steer: 'mid-run', peerMesh: true },
    levels: ['read-only', 'edit', 'full'],
    quota: async () => ({
      vendor: 'toy',
      allowed: usedPercent < 100,
      windows: [{ label: 'day', usedPercent }],
    }),
    async runTurn(turn) {
      const { conversationId = randomUUID(), prompt } = turn;
      const messages = [...(conversations.get(conversationId) ?? []), prompt];
      conversations.set(conversationId, messages);
      turn.emit({ type: 'session', conversationId });
      turn.onSteer(async (message) => void messages.push(message));
      working++;
      try {
        for (const [cue, steps] of scripts)
          if (prompt.includes(cue)) for (const step of steps) await take(step, turn);
      } finally {
        working--;
      }
    },
  }) as Required<Adapter>;

  return {
    adapter,
    patienceMs: 200,
    script(steps) {
      const cue = randomUUID();
      scripts.set(cue, steps);
      return cue;
    },
    heard: (cue) => [...conversations.values()].map(String).find((text) => text.includes(cue)) ?? '',
    useQuota: (percent) => void (usedPercent = percent),
    isWorking: () => working > 0,
  };
}
