import type { Account, Adapter, AuthStatus } from '../../core/adapter/contract.ts';
import { defineAdapter } from '../../core/adapter/define.ts';
import { AgentError, failureOf } from '../../core/adapter/failure.ts';
import { rejectUnknownOptions } from '../../core/adapter/options.ts';
import { connect, tokenOf } from './connect.ts';
import { runTurn } from './turn.ts';

const vendor = 'a2a';
const PROBE_TIMEOUT_MS = 20_000;

export interface A2AConfig {
  /** The agent's address, or that of its card if it ends in `.json`. */
  agentUrl: string;
}

/** Drives an Agent2Agent server, v1.0 or v0.3. Its bearer token is `A2A_TOKEN` in the ship's `env`. */
export function createA2AAdapter(config: A2AConfig): Adapter {
  return createAdapter({ ...config });
}

export function createAdapter(options: Record<string, unknown>): Adapter {
  rejectUnknownOptions(vendor, options, ['agentUrl']);
  const url = parseAgentUrl(options.agentUrl);
  return defineAdapter({
    vendor,
    remote: true,
    capabilities: { resume: true },
    // They govern the worktree. What the agent does on its own machine is out of Fleet's reach.
    levels: ['read-only', 'edit', 'full'],
    runTurn: (turn) => runTurn(url, turn),
    authStatus: (account) => authStatus(url, account),
  });
}

function parseAgentUrl(text: unknown): URL {
  const url = typeof text === 'string' && URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new AgentError('unavailable', 'The a2a adapter needs the option agentUrl, an http or https URL.');
  if (url.username || url.password)
    throw new AgentError('unavailable', "agentUrl must hold no login. Set A2A_TOKEN in the ship's env.");
  return url;
}

async function authStatus(url: URL, account?: Account): Promise<AuthStatus> {
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  try {
    const { client, card } = await connect(url, account, signal);
    // The card is public as a rule. Asking for a task that does not exist tries the token and starts nothing.
    await client.getTask({ tenant: '', id: crypto.randomUUID() }, { signal }).catch((error: unknown) => {
      if (error instanceof AgentError && ['auth', 'unavailable'].includes(error.kind)) throw error;
    });
    return { loggedIn: true, mode: tokenOf(account) ? 'api-key' : 'anonymous', detail: card.name };
  } catch (error) {
    return { loggedIn: false, detail: failureOf(error).message };
  }
}
