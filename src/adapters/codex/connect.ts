import { existsSync } from 'node:fs';
import { signInError, withLogin } from '../../core/adapter/cli.ts';
import type { Account } from '../../core/adapter/contract.ts';
import type { Launch } from '../../core/process/agent-process.ts';
import { apiKeyVariables, cli } from './cli.ts';
import type { Auth } from './protocol.ts';
import { AppServer } from './server.ts';

type Place = Omit<Launch, 'args' | 'env'>;

export interface Connection {
  server: AppServer;
  auth: Auth;
  env: NodeJS.ProcessEnv;
}

/** Runs `work` with a server that is signed in, if there is any way to be. */
export async function withServer<T>(place: Place, work: (connection: Connection) => Promise<T>): Promise<T> {
  const { account } = place;
  const connection = await withLogin(cli, account, async (env, canFallBack) => {
    if (env.CODEX_HOME && !existsSync(env.CODEX_HOME))
      throw signInError(cli, account, `has no login, since the folder ${env.CODEX_HOME} does not exist`);
    const attempt = await connect(place, env);
    if (attempt.auth.authMethod || !canFallBack) return attempt;
    void attempt.server.process.close();
    throw signInError(cli, account);
  });
  try {
    return await work(connection);
  } finally {
    await connection.server.process.close();
  }
}

/** Without this, a signed-out turn would fail only after its retries, and in the vendor's words. */
export function requireLogin({ authMethod, requiresOpenaiAuth }: Auth, account?: Account): void {
  if (requiresOpenaiAuth && !authMethod) throw signInError(cli, account);
  if (account?.loginOnly && authMethod !== 'chatgpt')
    throw signInError(cli, account, 'is set up to bill an API key instead of the subscription');
}

async function connect(place: Place, env: NodeJS.ProcessEnv): Promise<Connection> {
  // The server takes a key only as a login, which must not replace the stored one.
  const apiKey = apiKeyVariables.map((name) => env[name]).find(Boolean);
  const args = apiKey ? ['--config', 'cli_auth_credentials_store="ephemeral"'] : [];
  const server = new AppServer({ ...place, args, env });
  try {
    await server.initialize();
    if (apiKey) await server.request('account/login/start', { type: 'apiKey', apiKey });
    const auth = await server.request<Auth>('getAuthStatus', { includeToken: false, refreshToken: false });
    return { server, auth, env };
  } catch (error) {
    await server.process.close();
    throw error;
  }
}
