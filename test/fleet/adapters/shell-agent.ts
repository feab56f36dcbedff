import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { AgentError, defineAdapter } from 'agent-fleet';

/**
 * An agent with no model. It runs `prelude`, and then each line of its prompt that starts with "$ ", as one
 * shell script. The script reads the prompt on stdin, finds the conversation to continue in $RESUME, and may
 * write these lines to descriptor 3: "session <id>", "ask <title>", "tool <detail>" and "fail <kind>".
 */
export default function createShellAdapter({ prelude = 'echo session "${RESUME:-$$}" >&3' }) {
  return defineAdapter({
    vendor: 'shell',
    capabilities: { resume: true },
    levels: ['edit', 'full'],
    startupFiles: ['**/.shell/**'],

    async runTurn({ prompt, conversationId = '', cwd, account, emit, ask }) {
      const script = [prelude, ...(prompt.match(/(?<=^\$ ).*/gm) ?? [])].join('\n');
      const env = { ...process.env, ...account?.env, RESUME: conversationId, LOGIN: account?.label };
      const shell = spawn('sh', ['-ec', script], { cwd, env, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] });
      let failure;
      shell.stdin.on('error', () => {}).end(prompt);
      shell.stdout.setEncoding('utf8').on('data', (text) => emit({ type: 'text', text }));
      shell.stderr
        .setEncoding('utf8')
        .on('data', (text) => emit({ type: 'tool-output', id: 'stderr', text }));
      createInterface(shell.stdio[3]).on('line', (line) => {
        const [, verb, rest] = /^(\w+) (.*)/.exec(line);
        if (verb === 'session') emit({ type: 'session', conversationId: rest });
        if (verb === 'tool') emit({ type: 'tool', id: rest, name: 'Run', detail: rest });
        if (verb === 'ask') void ask({ kind: 'approval', title: rest });
        if (verb === 'fail') failure = rest;
      });

      const [code] = await once(shell, 'close');
      if (failure || code !== 0)
        throw new AgentError(failure ?? 'other', `The script ended with ${failure ?? code}.`);
    },
  });
}
