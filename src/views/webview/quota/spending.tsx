import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { countTokens } from '../../../core/adapter/usage.ts';
import { formatTokens } from '../../../core/format.ts';
import { costOf, describeUsage } from '../../present/mission-look.ts';
import type { Totals } from '../../quota/protocol.ts';
import { Notice } from '../controls.tsx';
import { useAttempts, useSaved } from '../host.ts';

const FIRST_ROWS = 7;

/** Loads the totals again whenever `version` changes. */
export function Spending({ version, load }: { version: number; load: () => Promise<Totals> }): VNode | null {
  const [totals, setTotals] = useState<Totals>();
  const [grouping, setGrouping] = useSaved<keyof Totals>('grouping', 'Mission');
  const [showsAll, setShowsAll] = useState(false);
  const { error, attempt } = useAttempts();
  useEffect(() => attempt(() => load().then(setTotals)), [version]);

  if (error) return <Notice level="error">{error}</Notice>;
  if (!totals?.[grouping].length) return null;
  const rows = totals[grouping];
  const hasCost = rows.some(({ usage }) => usage.costUsd);
  return (
    <section aria-label="Tokens">
      <div class="spread wrap">
        <h2 title="Of the runs that have ended">Tokens</h2>
        <div class="groupings" role="group" aria-label="Group by">
          {(Object.keys(totals) as (keyof Totals)[]).map((name) => (
            <button key={name} aria-pressed={name === grouping} onClick={() => setGrouping(name)}>
              {name}
            </button>
          ))}
        </div>
      </div>
      <table aria-label={`Tokens by ${grouping.toLowerCase()}`}>
        <tbody>
          {rows.slice(0, showsAll ? undefined : FIRST_ROWS).map(({ name, usage }) => (
            <tr key={name} title={`${name}\n${describeUsage(usage)}`}>
              <th scope="row" class="clip">
                {name}
              </th>
              {hasCost && (
                <td class="hint" title="Cost, where the vendor reports it">
                  {costOf(usage)}
                </td>
              )}
              <td>{formatTokens(countTokens(usage))}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > FIRST_ROWS && (
        <button class="link" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Show fewer' : `Show all ${rows.length}`}
        </button>
      )}
    </section>
  );
}
