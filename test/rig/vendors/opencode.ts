import { call } from '../steps.ts';
import { chatCompletions } from './chat-completions.ts';
import type { Vendor } from './index.ts';

const limit = { context: 1_000_000, output: 4000 };
/** In dollars for a million tokens. */
const cost = { input: 10, output: 100 };
const modalities = { input: ['text', 'image'], output: ['text'] };

export const opencode: Vendor = {
  ...chatCompletions,
  command: 'opencode',
  configDir: '.local/share',
  env: (url) => ({
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      model: 'scripted/large',
      provider: {
        scripted: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${url}/v1` },
          env: ['SCRIPTED_API_KEY'],
          models: { large: { limit, cost, modalities }, mini: { limit, cost } },
        },
      },
    }),
  }),

  login(name) {
    const key = `made-up-opencode-${name}`;
    return {
      credential: key,
      files: { 'opencode/auth.json': JSON.stringify({ scripted: { type: 'api', key } }) },
    };
  },

  boilerplate: /<system-reminder>.*?<\/system-reminder>\n?/gs,

  toolCalls(action) {
    switch (action.kind) {
      case 'write':
        return [call('write', { filePath: action.path, content: action.content })];
      case 'replace':
        return [call('edit', { filePath: action.path, oldString: action.from, newString: action.to })];
      case 'shell':
        return [call('bash', { command: action.command })];
      case 'ask':
        throw new Error('OpenCode asks no questions over ACP.');
    }
  },
};
