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

  // A GitHub login works only against GitHub's servers, so every folder uses the provider's key.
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
