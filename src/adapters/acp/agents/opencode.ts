import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { parse, type ParseError } from 'jsonc-parser';
import { signInError } from '../../../core/adapter/cli.ts';
import type { Adapter, AuthStatus, TokenUsage } from '../../../core/adapter/contract.ts';
import { AgentError } from '../../../core/adapter/failure.ts';
import { rejectUnknownOptions } from '../../../core/adapter/options.ts';
import { sumUsage } from '../../../core/adapter/usage.ts';
import { describeCli } from '../../describe-cli.ts';
import { acpAdapter } from '../adapter.ts';
import type { Descriptor } from '../descriptor.ts';
import type { Session } from '../session.ts';
import { expireDeadLocksUntil } from './opencode-locks.ts';
import { commandOf, pluginVariables, writeAskingPlugin } from './opencode-plugin.ts';

interface Message {
  time: { created: number };
  cost?: number;
  tokens?: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

/** Settings are merged by name, so a repository that knew this one could add to its rules. */
const agentName = `fleet-${randomUUID()}`;

const hosted = /^opencode\//;
const HOSTED_FOR_FREE = /^opencode\/(big-pickle|.*-free)$/;

const reading = Object.fromEntries(
  ['read', 'glob', 'grep', 'list', 'lsp', 'skill', 'todowrite'].map((tool) => [tool, 'allow']),
);
/** OpenCode passes on neither a question nor a sub-agent's request, so either would hang the turn. */
const rules = {
  'read-only': { '*': 'deny', ...reading },
  edit: { '*': 'ask', ...reading, bash: 'deny', task: 'deny', question: 'deny' },
  full: { '*': 'allow', question: 'deny' },
};

const cli = describeCli('opencode', {
  minVersion: '1.19.5',
  credentialVariables: [
    'ANTHROPIC_API_KEY',
    'OPENAI_API_KEY',
    'GEMINI_API_KEY',
    'GOOGLE_API_KEY',
    'GOOGLE_GENERATIVE_AI_API_KEY',
    'OPENROUTER_API_KEY',
    'OPENCODE_API_KEY',
    'GITHUB_TOKEN',
  ],
});

const opencode: Descriptor = {
  vendor: 'opencode',
  cli,
  levels: ['read-only', 'edit', 'full'],
  startupFiles: ['**/.opencode/**', '**/opencode.json', '**/opencode.jsonc'],
  steersMidRun: true,

  launch(env, { level }) {
    const config = configIn(env);
    const agent = {
      ...config.agent,
      // A title would cost a model call of its own.
      title: { disable: true },
      [agentName]: { mode: 'primary', permission: rules[level] },
    };
    const ours = {
      agent,
      default_agent: agentName,
      experimental: { ...config.experimental, continue_loop_on_deny: true },
      ...(level === 'edit' && { plugin: [...(config.plugin ?? []), writeAskingPlugin(agentName)] }),
      // Sub-agents go by these.
      ...(level === 'full' && { permission: rules.full }),
    };
    return {
      // It always serves HTTP as well, and the user's settings may open that to the network.
      args: ['acp', '--hostname=127.0.0.1', '--mdns=false'],
      env: {
        // Any level may hold the lock that `edit` waits for. At `full`, the agent's commands would inherit these.
        ...(level !== 'full' && pluginVariables),
        ...env,
        OPENCODE_SERVER_PASSWORD: randomUUID(),
        OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, ...ours }),
      },
    };
  },
  whileStarting: expireDeadLocksUntil,
  mayHaveLogin({ XDG_DATA_HOME: data = join(homedir(), '.local', 'share') }) {
    const logins = statSync(join(data, 'opencode', 'auth.json'), { throwIfNoEntry: false });
    return (logins?.size ?? 0) > '{}\n'.length;
  },
  modes: { 'read-only': agentName, edit: agentName, full: agentName },

  prepare({ models: { current = '' } }, { model }) {
    if (model || !HOSTED_FOR_FREE.test(current)) return;
    throw new AgentError(
      'unavailable',
      `OpenCode would send your code to its free hosted model ${current}. Set the ship's "model", to that one if you want it.`,
    );
  },
  commandOf,
  usage: (_replies, session, since) => usageSince(session, since),

  login,
  // Fleet's agent exists only in Fleet's own runs.
  terminalArgs: (id, { model, permissions }) => [
    `--session=${id}`,
    `--agent=${permissions?.level === 'read-only' ? 'plan' : 'build'}`,
    ...(model ? [`--model=${model}`] : []),
  ],
};

export function createAdapter(options: Record<string, unknown>): Adapter {
  rejectUnknownOptions(opencode.vendor, options);
  return acpAdapter(opencode);
}

function configIn(env: NodeJS.ProcessEnv): { agent?: object; experimental?: object; plugin?: unknown[] } {
  const errors: ParseError[] = [];
  const config = parse(env.OPENCODE_CONFIG_CONTENT || '{}', errors, { allowTrailingComma: true }) as object;
  if (!errors[0]) return config;
  throw new AgentError('unavailable', `OPENCODE_CONFIG_CONTENT is not JSON, at offset ${errors[0].offset}.`);
}

/** A login holds many providers, and any may serve a mission. So one key among them makes it metered. */
async function login(session: Session): Promise<AuthStatus> {
  const list = stripVTControlCharacters(await session.output(['auth', 'list']));
  const logins = [...list.matchAll(/^● +(.+) (\S+)$/gm)];
  if (logins.length === 0) {
    if (session.models.offered.every(({ value }) => hosted.test(value)))
      throw signInError(cli, session.launch.account);
    return { loggedIn: true, mode: 'custom-provider' };
  }
  const mode = logins.every(([, , type]) => type === 'oauth') ? 'subscription' : 'api-key';
  return { loggedIn: true, mode, detail: logins.map(([, provider]) => provider).join(', ') };
}

/** The reply to a prompt counts only the last model call. The stored conversation has them all. */
async function usageSince(session: Session, since: number): Promise<TokenUsage | undefined> {
  session.launch.signal.throwIfAborted();
  const { messages } = JSON.parse(await session.output(['export', session.id])) as {
    messages: { info: Message }[];
  };
  const calls = messages.flatMap(({ info: { time, cost, tokens } }) =>
    tokens && time.created >= since
      ? {
          inputTokens: tokens.input + tokens.cache.read + tokens.cache.write,
          cachedInputTokens: tokens.cache.read,
          outputTokens: tokens.output + tokens.reasoning,
          costUsd: cost,
        }
      : [],
  );
  return calls.length > 0 ? sumUsage(calls) : undefined;
}
