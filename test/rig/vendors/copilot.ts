import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { call } from '../steps.ts';
import { chatCompletions } from './chat-completions.ts';
import type { Vendor } from './index.ts';

const credential = 'made-up-copilot';

export const copilot: Vendor = {
  ...chatCompletions,
  command: 'copilot',
  configDir: '.copilot',
  env: (url) => ({
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_PROVIDER_API_KEY: credential,
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '1000000',
    COPILOT_MODEL: 'gpt-4.1',
    // It would unpack 235 MB into each new HOME.
    COPILOT_PKG_CACHE_HOME: join(import.meta.dirname, '../node_modules/.cache/copilot'),
  }),

  // Offline, every folder uses the provider's key.
  login: () => ({ credential, files: {} }),

  boilerplate: /<(current_datetime|system_reminder|reminder)>.*?<\/\1>\n*/gs,

  toolCalls(action) {
    switch (action.kind) {
      case 'write':
        return [call('create', { path: action.path, file_text: action.content })];
      case 'replace':
        return [call('edit', { path: action.path, old_str: action.from, new_str: action.to })];
      case 'shell':
        return [call('bash', { command: action.command, description: 'Do the next step' })];
      case 'ask':
        throw new Error('Copilot CLI asks no questions over ACP.');
    }
  },
};

/** Signs the CLI in to a GitHub of the test's own, which knows a quota and one model. */
export async function signInToGitHub(env: NodeJS.ProcessEnv, usedPercent: number): Promise<void> {
  const server = createServer((request, response) => {
    const left = 100 - usedPercent;
    const premium_interactions = {
      entitlement: 100,
      remaining: left,
      percent_remaining: left,
      unlimited: false,
    };
    const user = {
      login: 'test',
      endpoints: { api: url, telemetry: url },
      quota_snapshots: { premium_interactions },
    };
    const capabilities = { type: 'chat', supports: { tool_calls: true }, limits: {} };
    const model = { id: 'gpt-5-mini', name: 'GPT-5 mini', model_picker_enabled: true, capabilities };
    const body = { '/copilot_internal/user': user, '/models': { data: [model] } }[request.url!];
    response
      .writeHead(body ? 200 : 404, { 'content-type': 'application/json' })
      .end(JSON.stringify(body ?? {}));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  for (const name of Object.keys(env)) if (/^COPILOT_(OFFLINE|PROVIDER)/.test(name)) delete env[name];
  // The CLI caches what it learns of a token.
  Object.assign(env, { COPILOT_DEBUG_GITHUB_API_URL: url, GH_TOKEN: `gho_made_up_${usedPercent}` });
}
