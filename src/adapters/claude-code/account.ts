import { environmentFor, findProgram, inEmptyFolder, signInError } from '../../core/adapter/cli.ts';
import type {
  Account,
  AuthStatus,
  ModelInfo,
  QuotaSnapshot,
  ResumeOptions,
  TerminalCommand,
} from '../../core/adapter/contract.ts';
import { choiceArgs, cli } from './cli.ts';
import type { Login, UsageReport } from './protocol.ts';
import { quotaFromReport } from './quota.ts';
import { isSubscription, Session } from './session.ts';

export function authStatus(account?: Account): Promise<AuthStatus> {
  return probe(account, async (session) => {
    const inherited = await session.fallBackOnInherited();
    const login = inherited ? loginFrom(inherited) : (await session.greet()).account;
    const { email, subscriptionType, tokenSource, apiKeySource, apiProvider = 'firstParty' } = login;
    if (apiProvider !== 'firstParty') return { loggedIn: true, mode: apiProvider };
    if (isSubscription(login))
      return { loggedIn: true, mode: 'subscription', plan: subscriptionType, detail: email };
    const source = [apiKeySource, tokenSource].find((name) => name && name !== 'none');
    if (source) return { loggedIn: true, mode: 'api-key', detail: source };
    return { loggedIn: false, detail: signInError(cli, account).message };
  });
}

export function availableModels(account?: Account): Promise<ModelInfo[]> {
  return probe(account, async (session) => {
    const { models } = await session.greet();
    return models.map(({ value, resolvedModel = value, displayName }) => ({
      id: value,
      // A model's own quota window goes by the name that "default" stands for.
      label: value === 'default' ? `Default (${resolvedModel})` : displayName,
      latencyClass: /haiku|sonnet/.test(resolvedModel) ? 'fast' : 'slow',
      default: value === 'default',
    }));
  });
}

export function quota(account?: Account): Promise<QuotaSnapshot | null> {
  return probe(account, async (session) =>
    quotaFromReport(await session.request<UsageReport>('get_usage', { skip_behaviors: true })),
  );
}

export async function terminal(conversationId: string, options: ResumeOptions): Promise<TerminalCommand> {
  const { account } = options;
  const { env, inherited } = environmentFor(cli, account);
  const credentials = inherited && (await probe(account, (session) => session.fallBackOnInherited()));
  const args = [`--resume=${conversationId}`, ...choiceArgs(options)];
  return { command: findProgram(cli, account), args, env: { ...env, ...credentials } };
}

/** Asks a process that starts no hook or MCP server and spends no turn. */
function probe<T>(account: Account | undefined, ask: (session: Session) => Promise<T>): Promise<T> {
  const args = ['--no-session-persistence', '--strict-mcp-config', '--settings={"disableAllHooks":true}'];
  return inEmptyFolder(async (place) => {
    const session = new Session({ ...place, args, account });
    return ask(session).finally(() => session.process.close());
  });
}

function loginFrom(credentials: Record<string, string>): Login {
  const apiKeySource = Object.keys(credentials).find((name) => name !== 'CLAUDE_CODE_OAUTH_TOKEN');
  return { apiKeySource, tokenSource: 'CLAUDE_CODE_OAUTH_TOKEN' };
}
