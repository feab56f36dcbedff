import type { QuotaWindow } from '../adapter/contract.ts';
import { resetOf } from './headroom.ts';
import type { Reading } from './ledger.ts';

const PACE_SPAN_MS = 60 * 60_000;
const SHORTEST_SPAN_MS = 2 * 60_000;

/** When a window runs out at the last hour's pace, if that comes before its reset. */
export function forecast({ history }: Reading, window: QuotaWindow, now: number): number | undefined {
  const points = history.flatMap(([at, used]) => {
    const percent = used[window.label];
    return percent === undefined || now - at > PACE_SPAN_MS ? [] : { at, percent };
  });
  // A drop is a reset, and what came before it says nothing of this window.
  const first = points.findLast((point, index) => point.percent < (points[index - 1]?.percent ?? Infinity));
  const last = points.at(-1);
  if (!first || !last || last.at - first.at < SHORTEST_SPAN_MS) return undefined;
  if (last.percent <= first.percent || last.percent >= 100) return undefined;

  const outAt = last.at + ((100 - last.percent) * (last.at - first.at)) / (last.percent - first.percent);
  return outAt < (resetOf(window) ?? Infinity) ? Math.round(outAt) : undefined;
}
