import { createMessageConnection } from 'vscode-jsonrpc/node';
import { inEmptyFolder, signInError, withLogin, type Cli } from '../../../core/adapter/cli.ts';
import type { Account, ModelInfo, QuotaSnapshot } from '../../../core/adapter/contract.ts';
import { quotaOf } from '../../../core/adapter/usage.ts';
import { AgentProcess } from '../../../core/process/agent-process.ts';
import { latencyOf } from '../adapter.ts';

interface Allowance {
  isUnlimitedEntitlement: boolean;
  entitlementRequests: number;
  remainingPercentage: number;
  resetDate?: string;
}

/** The allowances that an agent draws on. `completions` is the editor's. */
const labels = { premium_interactions: 'Premium requests', chat: 'Chat' };

export async function readQuota(cli: Cli, account?: Account): Promise<QuotaSnapshot | null> {
  const reply = await ask<{ quotaSnapshots: Record<string, Allowance> }>(cli, account, 'account.getQuota');
  const windows = Object.entries(labels).flatMap(([name, label]) => {
    const allowance = reply?.quotaSnapshots[name];
    if (!allowance || allowance.isUnlimitedEntitlement || allowance.entitlementRequests <= 0) return [];
    return { label, usedPercent: 100 - allowance.remainingPercentage, resetAt: allowance.resetDate };
  });
  return quotaOf('copilot', windows);
}

export async function readModels(cli: Cli, account?: Account): Promise<ModelInfo[]> {
  const reply = await ask<{ models: { id: string; name: string }[] }>(cli, account, 'models.list');
  return (reply?.models ?? []).map(({ id, name }) => ({ id, label: name, latencyClass: latencyOf(id) }));
}

/** Copilot tells of a GitHub login only in its headless mode. With another provider, it has nothing to tell. */
function ask<Reply>(cli: Cli, account: Account | undefined, method: string): Promise<Reply | undefined> {
  return withLogin(cli, account, async (env) => {
    if (env.COPILOT_PROVIDER_BASE_URL || env.COPILOT_OFFLINE === 'true') return undefined;
    return inEmptyFolder(async (place) => {
      const args = ['--headless', '--stdio', '--no-auto-update'];
      const server = new AgentProcess(cli, { ...place, args, env, account });
      const connection = createMessageConnection(server.stdout, server.stdin);
      connection.listen();
      try {
        return await server.until(connection.sendRequest<Reply>(method, {}));
      } catch (error) {
        throw /not authenticated/i.test(String(error)) ? signInError(cli, account) : error;
      } finally {
        await server.close();
      }
    });
  });
}
