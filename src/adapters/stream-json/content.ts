import type { TokenUsage } from '../../core/adapter/contract.ts';
import { readImage } from '../../core/adapter/images.ts';
import type { ApiUsage } from './protocol.ts';

export async function imageBlock(path: string): Promise<object> {
  const { mediaType, base64 } = await readImage(path);
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data: base64 } };
}

/** One reply's usage. What `usage` leaves out is taken from `earlier`. */
export function tokensOf(usage: ApiUsage = {}, earlier: ApiUsage = {}): TokenUsage {
  const count = (key: keyof ApiUsage): number => usage[key] ?? earlier[key] ?? 0;
  const cachedInputTokens = count('cache_read_input_tokens');
  const inputTokens = count('input_tokens') + count('cache_creation_input_tokens') + cachedInputTokens;
  return { inputTokens, cachedInputTokens, outputTokens: count('output_tokens') };
}
