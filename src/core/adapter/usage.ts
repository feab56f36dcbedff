import type { QuotaSnapshot, QuotaWindow, TokenUsage } from './contract.ts';

/** Adds up the counts that any of `parts` reports. */
export function sumUsage(parts: Iterable<TokenUsage | undefined>): TokenUsage {
  const sum: TokenUsage = {};
  for (const part of parts) {
    const counts = { ...part, totalTokens: countTokens(part) || undefined };
    for (const [key, count] of Object.entries(counts) as [keyof TokenUsage, number | undefined][]) {
      if (count !== undefined) sum[key] = (sum[key] ?? 0) + count;
    }
  }
  return sum;
}

/** Some agents give only a total, and some only its parts. */
export function countTokens({ inputTokens = 0, outputTokens = 0, totalTokens = 0 }: TokenUsage = {}): number {
  return Math.max(inputTokens + outputTokens, totalTokens);
}

/** A spent window that binds one model only leaves the account usable. */
export function quotaOf(vendor: string, windows: QuotaWindow[]): QuotaSnapshot | null {
  const allowed = windows.every(({ usedPercent, model }) => usedPercent < 100 || model !== undefined);
  return windows.length > 0 ? { vendor, allowed, windows } : null;
}

export function isoFromEpoch(seconds: number | null | undefined): string | undefined {
  return seconds ? new Date(seconds * 1000).toISOString() : undefined;
}
