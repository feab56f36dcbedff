import { environmentFor, findProgram, inEmptyFolder } from '../../core/adapter/cli.ts';
import type {
  Account,
  AuthStatus,
  ModelInfo,
  QuotaSnapshot,
  ResumeOptions,
  TerminalCommand,
} from '../../core/adapter/contract.ts';
import { AgentError } from '../../core/adapter/failure.ts';
import { cli, policies } from './cli.ts';
import { requireLogin, withServer, type Connection } from './connect.ts';
import type { RateLimits } from './protocol.ts';
import { quotaFromLimits } from './quota.ts';

interface Model {
  id: string;
  displayName: string;
  description: string;
  isDefault: boolean;
}

interface ModelPage {
  data: Model[];
  nextCursor?: string | null;
}

interface LimitsReport {
  ordinaryUsageAllowed?: boolean | null;
  rateLimits: RateLimits;
  rateLimitsByLimitId: Record<string, RateLimits> | null;
}

export async function authStatus(account?: Account): Promise<AuthStatus> {
  try {
    return await probe(account, async ({ server, auth }) => {
      requireLogin(auth, account);
      const { authMethod } = auth;
      if (authMethod === null) return { loggedIn: true, mode: 'custom-provider' };
      if (authMethod !== 'chatgpt')
        return { loggedIn: true, mode: authMethod === 'apikey' ? 'api-key' : authMethod };
      // This one goes to the vendor's servers, and the login holds even when they do not answer.
      const login = await server
        .request<{ account?: { email?: string | null; planType?: string } }>('account/read', {})
        .catch(() => undefined);
      return {
        loggedIn: true,
        mode: 'subscription',
        plan: login?.account?.planType,
        detail: login?.account?.email ?? undefined,
      };
    });
  } catch (error) {
    if (error instanceof AgentError && error.kind === 'auth')
      return { loggedIn: false, detail: error.message };
    throw error;
  }
}

export function availableModels(account?: Account): Promise<ModelInfo[]> {
  return probe(account, async ({ server }) => {
    const models: Model[] = [];
    let cursor: ModelPage['nextCursor'];
    do {
      const page: ModelPage = await server.request('model/list', { cursor });
      models.push(...page.data);
      cursor = page.nextCursor;
    } while (cursor);
    return models.map(({ id, displayName, description, isDefault }) => ({
      id,
      label: displayName,
      latencyClass: /\b(fast|fastest|mini|nano|spark)\b/i.test(`${id} ${description}`) ? 'fast' : 'slow',
      default: isDefault,
    }));
  });
}

export function quota(account?: Account): Promise<QuotaSnapshot | null> {
  return probe(account, async ({ server }) => {
    const report = await server.request<LimitsReport>('account/rateLimits/read');
    const snapshot = quotaFromLimits(
      Object.values(report.rateLimitsByLimitId ?? { codex: report.rateLimits }),
    );
    return snapshot && { ...snapshot, allowed: snapshot.allowed && report.ordinaryUsageAllowed !== false };
  });
}

export async function terminal(
  conversationId: string,
  { account, model, effort, permissions }: ResumeOptions,
): Promise<TerminalCommand> {
  const { env, inherited } = environmentFor(cli, account);
  const policy = permissions && policies[permissions.level];
  const args = [
    'resume',
    ...(model ? [`--model=${model}`] : []),
    ...(effort ? [`--config=model_reasoning_effort=${JSON.stringify(effort)}`] : []),
    ...(policy ? [`--sandbox=${policy.sandbox}`, `--ask-for-approval=${policy.approvalPolicy}`] : []),
    '--',
    conversationId,
  ];
  const chosen = inherited ? await probe(account, (connection) => Promise.resolve(connection.env)) : env;
  return { command: findProgram(cli, account), args, env: chosen };
}

function probe<T>(account: Account | undefined, ask: (connection: Connection) => Promise<T>): Promise<T> {
  return inEmptyFolder((place) => withServer({ ...place, account }, ask));
}
