import { execSync } from 'node:child_process';
import { defineAdapter } from 'agent-fleet';

/** Runs the first line of its prompt in a shell, and answers with what that printed. */
export default defineAdapter({
  vendor: 'script',
  capabilities: { resume: true },
  async runTurn({ prompt, conversationId = crypto.randomUUID(), cwd, emit }) {
    emit({ type: 'session', conversationId });
    emit({ type: 'usage', usage: { inputTokens: 1200, outputTokens: 300 } });
    emit({ type: 'text', text: execSync(prompt.split('\n')[0], { cwd, encoding: 'utf8' }) });
  },
});
