import type { TokenUsage } from '../../core/adapter/contract.ts';
import { sumUsage } from '../../core/adapter/usage.ts';
import { tokensOf } from '../stream-json/content.ts';
import type { ApiUsage, StreamEvent } from '../stream-json/protocol.ts';
import type { Result } from './protocol.ts';

/** Counts a turn's tokens reply by reply, until a result gives the full figures, with sub-agents and cost. */
export class UsageMeter {
  private settled: TokenUsage = {};
  private running: TokenUsage = {};
  private reply: ApiUsage = {};

  /** Returns the usage so far when a reply is complete. */
  onStreamEvent({ event }: StreamEvent): TokenUsage | undefined {
    if (event.type === 'message_start') this.reply = event.message?.usage ?? {};
    if (event.type !== 'message_delta') return undefined;
    this.running = sumUsage([this.running, tokensOf(event.usage, this.reply)]);
    return sumUsage([this.settled, this.running]);
  }

  onResult({ model_usage_since_last_result: models }: Result): TokenUsage {
    const reported = Object.values(models ?? {}).map((usage) => ({
      inputTokens: usage.inputTokens + usage.cacheCreationInputTokens + usage.cacheReadInputTokens,
      cachedInputTokens: usage.cacheReadInputTokens,
      outputTokens: usage.outputTokens,
      costUsd: usage.costUSD,
    }));
    this.settled = sumUsage([this.settled, ...(models ? reported : [this.running])]);
    this.running = {};
    return this.settled;
  }
}
