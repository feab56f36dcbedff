import { createMessageConnection } from 'vscode-jsonrpc/node';
import { environmentFor, inEmptyFolder, type Cli } from '../../../core/adapter/cli.ts';
import type { Account, QuotaSnapshot } from '../../../core/adapter/contract.ts';
import { quotaOf } from '../../../core/adapter/usage.ts';
import { AgentProcess } from '../../../core/process/agent-process.ts';

interface Allowance {
  isUnlimitedEntitlement: boolean;
  entitlementRequests: number;
  remainingPercentage: number;
  resetDate?: string;
}

/** The allowances that an agent draws on. `completions` is the editor's. */
const labels = { premium_interactions: 'Premium requests', chat: 'Chat' };

/** Copilot tells its quota only in its headless mode. */
export async function readQuota(cli: Cli, account?: Account): Promise<QuotaSnapshot | null> {
  const { env, inherited } = environmentFor(cli, account);
  if (env.COPILOT_PROVIDER_BASE_URL || env.COPILOT_OFFLINE === 'true') return null;
  const allowances = await ask(cli, account, env).catch((error) => {
    if (!inherited) throw error;
    return ask(cli, account, { ...env, ...inherited });
  });
  const windows = Object.entries(labels).flatMap(([name, label]) => {
    const allowance = allowances[name];
    if (!allowance || allowance.isUnlimitedEntitlement || allowance.entitlementRequests <= 0) return [];
    return { label, usedPercent: 100 - allowance.remainingPercentage, resetAt: allowance.resetDate };
  });
  return quotaOf('copilot', windows);
}

function ask(
  cli: Cli,
  account: Account | undefined,
  env: NodeJS.ProcessEnv,
): Promise<Record<string, Allowance>> {
  return inEmptyFolder(async (place) => {
    const args = ['--headless', '--stdio', '--no-auto-update'];
    const server = new AgentProcess(cli, { ...place, args, env, account });
    const connection = createMessageConnection(server.stdout, server.stdin);
    connection.listen();
    try {
      const reply = connection.sendRequest<{ quotaSnapshots: Record<string, Allowance> }>(
        'account.getQuota',
        {},
      );
      return (await server.until(reply)).quotaSnapshots;
    } finally {
      await server.close();
    }
  });
}
