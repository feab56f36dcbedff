import type { AgentCard } from '@a2a-js/sdk';
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
  type Client,
} from '@a2a-js/sdk/client';
import type { Account } from '../../core/adapter/contract.ts';
import { AgentError, failureOf } from '../../core/adapter/failure.ts';

export const tokenAdvice = "Set A2A_TOKEN in the ship's env to a token that it accepts.";

export interface Connection {
  client: Client;
  card: AgentCard;
}

/** Reads the agent's card, which says where and in which version to talk to it. */
export async function connect(
  url: URL,
  account: Account | undefined,
  signal: AbortSignal,
): Promise<Connection> {
  const options = {
    fetchImpl: confinedFetch(url.origin, tokenOf(account), signal),
    legacyCompat: { enabled: true },
  };
  const cardResolver = new DefaultAgentCardResolver(options);
  const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)];
  try {
    const card = await readCard(cardResolver, url);
    return { card, client: await new ClientFactory({ cardResolver, transports }).createFromAgentCard(card) };
  } catch (error) {
    if (error instanceof AgentError) throw error;
    throw new AgentError(
      'unavailable',
      `${url.origin} has no card of an A2A v1.0 or v0.3 agent. Check agentUrl. ${failureOf(error).message}`,
    );
  }
}

/** The protocol puts the card at the host's root. A host with several agents has one under each path. */
async function readCard(resolver: DefaultAgentCardResolver, url: URL): Promise<AgentCard> {
  if (url.pathname.endsWith('.json')) return resolver.resolve(url.href, '');
  const folder = new URL(url.pathname.replace(/\/?$/, '/'), url);
  return resolver.resolve(folder.href).catch((error: unknown) => {
    if (folder.pathname === '/' || error instanceof Unreachable) throw error;
    return readCard(resolver, new URL('..', folder));
  });
}

/** Never inherited: one variable in the user's shell would go to the agent of every ship. */
export function tokenOf(account?: Account): string | undefined {
  return account?.env?.A2A_TOKEN?.trim();
}

/** The SDK posts to any URL that a card names, and keeps an HTTP status only as text. */
function confinedFetch(origin: string, token: string | undefined, signal: AbortSignal): typeof fetch {
  if (token && /[^ -~]/.test(token)) throw new AgentError('auth', 'A2A_TOKEN must be one line of ASCII.');
  return async (input, init) => {
    const request = new Request(input, { signal, ...init, redirect: 'manual' });
    const target = new URL(request.url).origin;
    if (target !== origin) {
      throw new AgentError(
        'unavailable',
        `The agent's card points to ${target}, and Fleet talks only to ${origin}. If you trust it, set agentUrl there.`,
      );
    }
    if (token) request.headers.set('authorization', `Bearer ${token}`);
    const response = await fetch(request).catch((error: Error) => {
      const { message } = failureOf(error.cause ?? error);
      throw new Unreachable('unavailable', `Cannot reach the A2A agent at ${origin}: ${message}`);
    });
    const refusal = refusalIn(response, `The A2A agent at ${origin}`);
    if (!refusal) return response;
    await response.body?.cancel();
    throw refusal;
  };
}

export class Unreachable extends AgentError {}

function refusalIn({ status, headers }: Response, agent: string): AgentError | undefined {
  if (status === 401 || status === 403)
    return new AgentError('auth', `${agent} refused access (HTTP ${status}). ${tokenAdvice}`);
  if (status === 402) return new AgentError('limit', `${agent} asks for payment (HTTP 402).`);
  if (status === 429) {
    const resetAt = retryTime(headers.get('retry-after') ?? '');
    return new AgentError(resetAt ? 'limit' : 'overloaded', `${agent} limits requests (HTTP 429).`, resetAt);
  }
  if (status > 501) return new AgentError('overloaded', `${agent} is out of service (HTTP ${status}).`);
  if (status >= 300 && status < 400)
    return new AgentError(
      'unavailable',
      `${agent} redirects to ${headers.get('location')}. Correct agentUrl.`,
    );
  return undefined;
}

function retryTime(header: string): string | undefined {
  const time = new Date(/^\d+$/.test(header) ? Date.now() + Number(header) * 1000 : header);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
}
