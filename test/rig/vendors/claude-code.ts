import { textOf } from '../script.ts';
import { call } from '../steps.ts';
import type { Quota, Vendor } from './index.ts';
import { epochSeconds, farFuture } from './time.ts';

export const claudeCode: Vendor = {
  command: 'claude',
  configDir: '.claude',
  env: (url) => ({
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
    DISABLE_AUTOUPDATER: '1',
  }),

  // Skips the first-run questions of its terminal interface, which need the vendor's site.
  settings: () => ({ '../.claude.json': JSON.stringify({ hasCompletedOnboarding: true }) }),

  login(name) {
    const claudeAiOauth = {
      accessToken: `made-up-claude-${name}`,
      refreshToken: 'made-up',
      expiresAt: farFuture.getTime(),
      scopes: ['user:inference', 'user:profile'],
      subscriptionType: 'max',
    };
    return {
      credential: claudeAiOauth.accessToken,
      files: { '.credentials.json': JSON.stringify({ claudeAiOauth }) },
    };
  },

  modelPath: /^\/v1\/messages(\?|$)/,

  boilerplate: /<system-reminder>.*?<\/system-reminder>\n?/gs,

  // Steers come as system messages in mid-conversation, which aimock would drop.
  rewriteRequest(body) {
    const request = JSON.parse(body);
    for (const message of request.messages) {
      if (message.role !== 'system') continue;
      const text = textOf(message);
      message.role = 'user';
      message.content = text.includes('The user sent a new message')
        ? text
        : `<system-reminder>${text}</system-reminder>`;
    }
    return JSON.stringify(request);
  },

  toolCalls(action) {
    switch (action.kind) {
      case 'write':
        return [call('Write', { file_path: action.path, content: action.content })];
      case 'replace':
        return [
          call('Read', { file_path: action.path }),
          call('Edit', { file_path: action.path, old_string: action.from, new_string: action.to }),
        ];
      case 'shell':
        return [call('Bash', { command: action.command })];
      case 'ask': {
        const options = action.options.map((label) => ({ label, description: label }));
        const question = { question: action.question, header: 'Question', options, multiSelect: false };
        return [call('AskUserQuestion', { questions: [question] })];
      }
    }
  },

  refusal({ failure, resetAt }) {
    const error = (type: string, message: string) => ({ type: 'error', error: { type, message } });
    switch (failure) {
      case 'limit':
        return {
          status: 429,
          headers: quotaHeaders({ usedPercent: 100, resetAt }),
          body: error('rate_limit_error', 'Limit reached'),
        };
      case 'overloaded':
        return { status: 529, body: error('overloaded_error', 'Overloaded') };
      case 'auth':
        return { status: 401, body: error('authentication_error', 'Invalid credentials') };
    }
  },

  quotaHeaders,
};

function quotaHeaders({ usedPercent, resetAt, billsOverage }: Quota): Record<string, string> {
  const fields = {
    status: usedPercent < 100 ? 'allowed' : 'rejected',
    'representative-claim': 'five_hour',
    reset: epochSeconds(resetAt),
    '5h-reset': epochSeconds(resetAt),
    '5h-utilization': usedPercent / 100,
    ...(billsOverage && { 'overage-status': 'allowed' }),
  };
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, String(value)]),
  );
}
