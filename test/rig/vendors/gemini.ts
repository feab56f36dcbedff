import { call } from '../steps.ts';
import type { Vendor } from './index.ts';

const settings = {
  general: { maxAttempts: 1, enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  // Its default model has another one pick for it, in a request that no script expects.
  model: { name: 'gemini-2.5-flash' },
};

export const gemini: Vendor = {
  command: 'gemini',
  configDir: '.',
  env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url }),
  settings: () => ({ '.gemini/settings.json': JSON.stringify(settings) }),

  // A Google login works only against Google's servers, so this is a stored key.
  login(name) {
    const credential = `made-up-gemini-${name}`;
    const security = { auth: { selectedType: 'gemini-api-key' } };
    const files = {
      '.gemini/settings.json': JSON.stringify({ ...settings, security }),
      '.gemini/.env': `GEMINI_API_KEY=${credential}\n`,
    };
    return { credential, files };
  },

  modelPath: /:(streamG|g)enerateContent/,

  boilerplate: /<session_context>.*?<\/session_context>\n?/gs,

  toolCalls(action) {
    switch (action.kind) {
      case 'write':
        return [call('write_file', { file_path: action.path, content: action.content })];
      case 'replace': {
        const change = { instruction: 'Change it.', old_string: action.from, new_string: action.to };
        return [call('replace', { file_path: action.path, ...change })];
      }
      case 'shell':
        return [call('run_shell_command', { command: action.command })];
      case 'ask':
        throw new Error('Gemini CLI asks no questions over ACP.');
    }
  },

  refusal({ failure }) {
    const daily = {
      '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
      violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }],
    };
    const error = {
      limit: { code: 429, status: 'RESOURCE_EXHAUSTED', message: 'Quota exceeded.', details: [daily] },
      overloaded: { code: 503, status: 'UNAVAILABLE', message: 'The model is overloaded.' },
      auth: { code: 401, status: 'UNAUTHENTICATED', message: 'Invalid authentication credentials.' },
    }[failure];
    return { status: error.code, body: { error } };
  },
};
