import type { TokenUsage } from '../../core/adapter/contract.ts';
import { sumUsage } from '../../core/adapter/usage.ts';
import type { Tokens } from './protocol.ts';

/** Codex reports each thread's total over its whole life. A turn's usage is the growth of those totals. */
export class UsageMeter {
  private readonly before = new Map<string, Tokens>();
  private readonly growth = new Map<string, Tokens>();

  /** Takes a total that was reached before this turn. */
  startFrom(threadId: string, total: Tokens): void {
    this.before.set(threadId, total);
  }

  /** Takes a new total and the request that led to it, and returns the turn's usage so far. */
  update(threadId: string, { total, last }: { total: Tokens; last: Tokens }): TokenUsage {
    const before = this.before.get(threadId) ?? subtract(total, last);
    this.before.set(threadId, before);
    this.growth.set(threadId, subtract(total, before));
    return sumUsage(this.growth.values());
  }
}

function subtract(a: Tokens, b: Tokens): Tokens {
  return {
    inputTokens: a.inputTokens - b.inputTokens,
    cachedInputTokens: a.cachedInputTokens - b.cachedInputTokens,
    outputTokens: a.outputTokens - b.outputTokens,
  };
}
