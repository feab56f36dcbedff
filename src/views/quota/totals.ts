import type { TokenUsage } from '../../core/adapter/contract.ts';
import { countTokens, sumUsage } from '../../core/adapter/usage.ts';
import type { Spending } from '../../core/state/records.ts';
import type { Total, Totals } from './protocol.ts';

export function totalsOf(spending: readonly Spending[]): Totals {
  const heaviestFirst = (a: Total, b: Total): number => countTokens(b.usage) - countTokens(a.usage);
  return {
    Mission: sumBy(spending, ({ mission }) => mission).sort(heaviestFirst),
    Ship: sumBy(spending, ({ ship }) => ship).sort(heaviestFirst),
    Day: sumBy(spending, ({ at }) => new Date(at).toDateString()).reverse(),
  };
}

function sumBy(spending: readonly Spending[], nameOf: (run: Spending) => string): Total[] {
  const sums = new Map<string, TokenUsage>();
  for (const run of spending) {
    const usage = sumUsage([sums.get(nameOf(run)), run.usage]);
    if (usage.totalTokens || usage.costUsd) sums.set(nameOf(run), usage);
  }
  return [...sums].map(([name, usage]) => ({ name, usage }));
}
