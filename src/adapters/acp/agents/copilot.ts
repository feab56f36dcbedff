import { isAbsolute } from 'node:path';
import type { Adapter, TokenUsage } from '../../../core/adapter/contract.ts';
import { rejectUnknownOptions } from '../../../core/adapter/options.ts';
import { describeCli } from '../../describe-cli.ts';
import { acpAdapter } from '../adapter.ts';
import type { Descriptor } from '../descriptor.ts';
import { describeFailure } from '../failure.ts';
import { readModels, readQuota } from './copilot-headless.ts';

type SessionEvent =
  | { type: 'session.error'; data: { errorType: string; message: string; statusCode?: number } }
  | {
      type: 'assistant.usage';
      data: Pick<TokenUsage, 'inputTokens' | 'outputTokens'> & { cacheReadTokens?: number };
    };

const extension = 'github.com/copilot';
const agentMode = 'https://agentclientprotocol.com/protocol/session-modes#agent';
const readOnlyArgs = ['--deny-tool=write', '--deny-tool=shell'];
const terminalLevels = { 'read-only': readOnlyArgs, edit: ['--allow-tool=write'], full: ['--allow-all'] };

const tokenVariables = ['COPILOT_GITHUB_TOKEN', 'GH_TOKEN', 'GITHUB_TOKEN'];

const cli = describeCli('copilot', {
  minVersion: '1.0.102',
  credentialVariables: [...tokenVariables, 'COPILOT_PROVIDER_BASE_URL'],
  subscriptionVariables: tokenVariables,
});

const copilot: Descriptor = {
  vendor: 'copilot',
  cli,
  levels: ['read-only', 'edit', 'full'],
  startupFiles: [
    '**/.github/hooks/**',
    '**/.github/copilot/**',
    '**/.github/extensions/**',
    '**/.claude/settings*.json',
  ],
  clientMeta: { [extension]: { events: ['session.error', 'assistant.usage'] } },

  // With `--allow-tool=write`, it would also write to the temporary folder unasked.
  launch: (env, { level }) => ({
    args: ['--acp', '--no-auto-update', ...(level === 'read-only' ? readOnlyArgs : [])],
    env: { ...env, COPILOT_ALLOW_ALL: undefined },
  }),
  // Offline, it uses no GitHub login.
  mayHaveLogin: (env) => env.COPILOT_OFFLINE !== 'true',
  // Autopilot allows everything.
  modes: { 'read-only': agentMode, edit: agentMode, full: agentMode },
  // At `full`, Fleet agrees to each request, so this is only ever turned off.
  prepare: (session) => session.setOption('allow_all', 'off'),

  // It ends a turn that failed as it ends any other, so only these events tell.
  extend(app, { account }, report) {
    app.onNotification(
      `${extension}/sessionEvent`,
      (params) => params as SessionEvent,
      ({ params: { type, data } }) => {
        if (type === 'session.error')
          report.fault(describeFailure(data.message, cli, account, `${data.errorType} ${data.statusCode}`));
        if (type === 'assistant.usage') {
          const { inputTokens, outputTokens, cacheReadTokens } = data;
          report.spent({ inputTokens, outputTokens, cachedInputTokens: cacheReadTokens });
        }
      },
    );
  },
  aside(text) {
    const [, label, note = ''] = /^(Info|Warning|Error): (.+)/s.exec(text) ?? [];
    if (!label) return undefined;
    // The events are undocumented, so the text counts too.
    if (label === 'Error') return { note, error: describeFailure(note, cli) };
    // It names each new file, which the tool call has shown.
    return isAbsolute(note) ? {} : { note };
  },

  login: ({ launch: { env } }) => ({
    loggedIn: true,
    mode: env.COPILOT_PROVIDER_BASE_URL ? 'custom-provider' : 'subscription',
  }),
  availableModels: (account) => readModels(cli, account),
  quota: (account) => readQuota(cli, account),
  terminalArgs: (id, { model, effort, permissions }) => [
    `--resume=${id}`,
    ...(model ? [`--model=${model}`] : []),
    ...(effort ? [`--reasoning-effort=${effort}`] : []),
    ...(permissions ? terminalLevels[permissions.level] : []),
  ],
};

export function createAdapter(options: Record<string, unknown>): Adapter {
  rejectUnknownOptions(copilot.vendor, options);
  return acpAdapter(copilot);
}
