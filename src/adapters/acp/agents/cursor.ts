import type { Adapter } from '../../../core/adapter/contract.ts';
import { rejectUnknownOptions } from '../../../core/adapter/options.ts';
import type { Turn } from '../../../core/adapter/turn.ts';
import { describeCli } from '../../describe-cli.ts';
import { acpAdapter } from '../adapter.ts';
import { reasonOf } from '../approvals.ts';
import type { Descriptor } from '../descriptor.ts';
import { describeFailure } from '../failure.ts';

interface Questions {
  questions: {
    id: string;
    prompt: string;
    options: { id: string; label: string }[];
    allowMultiple?: boolean;
  }[];
}

const keyVariables = ['CURSOR_API_KEY', 'CURSOR_AUTH_TOKEN'];
/** A failure comes as one piece of text in a turn that ends as any other. */
const failureText =
  /^\n\n(?:Error: (.+)|((?:Please sign in|Upgrade your plan|Add a payment method|Check your settings) to continue))$/s;

const cli = describeCli('cursor', {
  minVersion: '2026.10.01',
  credentialVariables: keyVariables,
});

const cursor: Descriptor = {
  vendor: 'cursor',
  cli,
  // It edits unasked, and its own settings decide whether it asks about a command.
  levels: ['read-only', 'full'],
  startupFiles: ['**/.cursor/*.json', '**/.cursor/hooks/**', '**/.claude/settings*.json'],

  launch: (env) => ({ args: ['--trust', 'acp'], env }),
  loginVariables: ({ CURSOR_CONFIG_DIR: folder }) =>
    folder ? { XDG_CONFIG_HOME: folder, AGENT_CLI_CREDENTIAL_STORE: 'file' } : {},
  modes: { 'read-only': 'ask', edit: 'agent', full: 'agent' },

  extend(app, turn) {
    app.onRequest(
      'cursor/ask_question',
      (params) => params as Questions,
      async ({ params, signal }) => ({ outcome: await answer(params, turn, signal) }),
    );
    app.onRequest(
      'cursor/create_plan',
      (params) => params as { plan: string },
      async ({ params, signal }) => {
        const reply = await turn.ask(
          { kind: 'approval', title: 'Carry out a plan', detail: params.plan },
          signal,
        );
        const accepted = reply.decision === 'allow';
        return {
          outcome: accepted ? { outcome: 'accepted' } : { outcome: 'rejected', reason: reasonOf(reply) },
        };
      },
    );
  },
  aside(text) {
    const [, error, remedy] = failureText.exec(text) ?? [];
    const note = error ?? remedy;
    return note ? { note, error: describeFailure(note, cli) } : undefined;
  },

  login: ({ launch: { env } }) => ({
    loggedIn: true,
    mode: keyVariables.some((name) => env[name]) ? 'api-key' : 'subscription',
  }),
  terminalArgs: (id, { model, permissions }) => [
    `--resume=${id}`,
    ...(model ? [`--model=${model}`] : []),
    ...(permissions?.level === 'read-only' ? ['--mode=ask'] : []),
  ],
};

export function createAdapter(options: Record<string, unknown>): Adapter {
  rejectUnknownOptions(cursor.vendor, options);
  return acpAdapter(cursor);
}

async function answer({ questions }: Questions, turn: Turn, withdrawn: AbortSignal): Promise<object> {
  const asked = questions.map(({ prompt, options, allowMultiple }) => ({
    text: prompt,
    options: options.map(({ label }) => ({ label })),
    multiple: allowMultiple,
  }));
  const reply = await turn.ask({ kind: 'question', questions: asked }, withdrawn);
  const answers = questions.map(({ id, options, allowMultiple }, index) => {
    const text = reply.decision === 'answer' ? reply.answers[index] : undefined;
    const exact = options.filter(({ label }) => label === text);
    // Several choices come as one text, with commas between them.
    const labels = allowMultiple && text ? text.split(', ') : [];
    const several = options.filter(({ label }) => labels.includes(label));
    const picked = exact.length === 0 && several.length === labels.length ? several : exact;
    return { questionId: id, selectedOptionIds: picked.map((option) => option.id) };
  });
  // Cursor takes only its own options, so any other words go as the reason for skipping.
  return answers.every(({ selectedOptionIds }) => selectedOptionIds.length > 0)
    ? { outcome: 'answered', answers }
    : { outcome: 'skipped', reason: reasonOf(reply) };
}
