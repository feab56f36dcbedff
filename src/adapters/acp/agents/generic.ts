import type { Account, Adapter } from '../../../core/adapter/contract.ts';
import { AgentError } from '../../../core/adapter/failure.ts';
import { rejectUnknownOptions } from '../../../core/adapter/options.ts';
import { acpAdapter } from '../adapter.ts';
import { describeFailure } from '../failure.ts';

const vendor = 'acp';

const cli = {
  title: 'The ACP agent',
  command: '',
  install: "the agent's own installer",
  signIn: "the agent's own sign-in command",
};

/**
 * Any agent that speaks the protocol. Nothing in it obliges an agent to ask before it acts, nor
 * says what its token counts add up, so this adapter promises neither levels nor usage.
 */
export function createAdapter(options: Record<string, unknown>): Adapter {
  rejectUnknownOptions(vendor, options, ['args', 'mode']);
  const { args = [], mode } = options;
  if (!Array.isArray(args) || args.some((arg) => typeof arg === 'object'))
    throw new AgentError(
      'unavailable',
      'The option "args" of the acp adapter is a list of words, such as [acp].',
    );
  if (mode !== undefined && typeof mode !== 'string')
    throw new AgentError(
      'unavailable',
      'The option "mode" of the acp adapter is the id of one of the agent\'s modes.',
    );

  return acpAdapter({
    vendor,
    cli,
    levels: ['full'],
    launch(env, { account }) {
      requireCommand(account);
      return { args: args.map(String), env };
    },
    modes: { 'read-only': mode, edit: mode, full: mode },
    // Several agents end a failed turn as any other, after one such piece of text.
    aside(text) {
      const [, note] = /^\s*Error: (.+)/s.exec(text) ?? [];
      return note ? { note, error: describeFailure(note, cli) } : undefined;
    },
  });
}

function requireCommand(account?: Account): void {
  if (account?.command) return;
  throw new AgentError(
    'unavailable',
    'The acp adapter needs the ship\'s "command": the program to start. Its arguments go in "options.args".',
  );
}
