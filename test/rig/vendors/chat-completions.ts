import type { Vendor } from './index.ts';

/** What the CLIs share that call a provider in OpenAI's Chat Completions format. */
export const chatCompletions: Pick<Vendor, 'modelPath' | 'refusal'> = {
  modelPath: /^\/v1\/chat\/completions$/,

  refusal({ failure }) {
    const [status, code, message] = (
      {
        limit: [429, 'insufficient_quota', 'You exceeded your current quota.'],
        overloaded: [503, 'server_error', 'The server is overloaded.'],
        auth: [401, 'invalid_api_key', 'Incorrect API key provided.'],
      } as const
    )[failure];
    // These CLIs cannot be told not to retry, only to be quick about it.
    const headers = { 'retry-after': '0', 'retry-after-ms': '1' };
    return { status, headers, body: { error: { type: code, code, message } } };
  },
};
