import { call } from '../steps.ts';
import type { Quota, Vendor } from './index.ts';
import { epochSeconds, farFuture } from './time.ts';

const accountId = 'made-up-account';

export const codex: Vendor = {
  command: 'codex',
  configDir: '.codex',
  env: (url) => ({ CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/oauth/token` }),

  // A model that Codex does not know gets plain function tools, which a script can call.
  settings: (url) => ({
    'config.toml': `model = "scripted-model"
model_provider = "scripted"
chatgpt_base_url = "${url}/backend-api"
check_for_update_on_startup = false
suppress_unstable_features_warning = true

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
requires_openai_auth = true
request_max_retries = 0
stream_max_retries = 0

[features]
plugins = false
apps = false
default_mode_request_user_input = true

[analytics]
enabled = false
`,
  }),

  login(name) {
    const claims = {
      email: `${name}@example.test`,
      exp: epochSeconds(farFuture),
      'https://api.openai.com/auth': {
        chatgpt_plan_type: 'plus',
        chatgpt_account_id: accountId,
        chatgpt_user_id: name,
      },
    };
    const token = [{ alg: 'none' }, claims, 'unsigned']
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    const tokens = { id_token: token, access_token: token, refresh_token: 'made-up', account_id: accountId };
    const auth = { auth_mode: 'chatgpt', tokens, last_refresh: new Date().toISOString() };
    return { credential: token, files: { 'auth.json': JSON.stringify(auth) } };
  },

  modelPath: /^\/v1\/responses$/,
  boilerplate: /^(<environment_context>|# AGENTS\.md instructions).*/gs,

  // A script names a tool in a namespace as `namespace.tool`.
  rewriteEvent: (event) => event.replace(/"name":"(\w+)\.(\w+)"/g, '"namespace":"$1","name":"$2"'),

  toolCalls(action) {
    switch (action.kind) {
      case 'write': {
        const lines = action.content.replace(/\n$/, '').split('\n');
        return [patch(`*** Add File: ${action.path}`, ...lines.map((line) => `+${line}`))];
      }
      case 'replace':
        return [patch(`*** Update File: ${action.path}`, '@@', `-${action.from}`, `+${action.to}`)];
      case 'shell': {
        const escalation = { sandbox_permissions: 'require_escalated', justification: 'The script says so.' };
        return [
          call('exec_command', {
            cmd: action.command,
            yield_time_ms: 30_000,
            ...(action.needsApproval && escalation),
          }),
        ];
      }
      case 'ask': {
        const options = action.options.map((label) => ({ label, description: label }));
        const question = { id: 'question', header: 'Question', question: action.question, options };
        return [call('request_user_input', { questions: [question] })];
      }
    }
  },

  refusal({ failure, resetAt }) {
    switch (failure) {
      case 'limit': {
        const error = {
          type: 'usage_limit_reached',
          message: 'Limit reached',
          resets_at: epochSeconds(resetAt),
        };
        return { status: 429, headers: quotaHeaders({ usedPercent: 100, resetAt }), body: { error } };
      }
      case 'overloaded':
        return { status: 503, body: { error: { code: 'server_is_overloaded', message: 'Overloaded' } } };
      case 'auth':
        return { status: 401, body: { error: { code: 'invalid_api_key', message: 'Invalid credentials' } } };
    }
  },

  quotaHeaders,

  serve(path, quota, origin) {
    if (path === '/oauth/token') return { status: 401, body: { error: { code: 'refresh_token_expired' } } };
    if (path.endsWith('/wham/accounts/check')) {
      // Codex insists on https here, but never connects to it.
      const workspace_backend_origin = origin.replace('http:', 'https:');
      const account = { id: accountId, workspace_backend_origin, account_routing_override: 'NO_CONSTRAINT' };
      return { status: 200, body: { accounts: [account] } };
    }
    if (path.endsWith('/wham/usage') && quota) {
      const primary_window = {
        used_percent: quota.usedPercent,
        limit_window_seconds: 5 * 3600,
        reset_after_seconds: epochSeconds(quota.resetAt) - epochSeconds(new Date()),
        reset_at: epochSeconds(quota.resetAt),
      };
      const allowed = quota.usedPercent < 100;
      return {
        status: 200,
        body: { plan_type: 'plus', rate_limit: { allowed, limit_reached: !allowed, primary_window } },
      };
    }
  },
};

function patch(...lines: string[]) {
  const cmd = ["apply_patch <<'PATCH'", '*** Begin Patch', ...lines, '*** End Patch', 'PATCH'].join('\n');
  return call('exec_command', { cmd });
}

function quotaHeaders({ usedPercent, resetAt }: Quota): Record<string, string> {
  return {
    'x-codex-primary-used-percent': String(usedPercent),
    'x-codex-primary-window-minutes': '300',
    'x-codex-primary-reset-at': String(epochSeconds(resetAt)),
  };
}
