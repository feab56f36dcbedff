import type { VNode } from 'preact';
import type { WindowView } from '../../../core/engine/snapshot.ts';
import { formatClock, formatDuration } from '../../../core/format.ts';
import { joinFacts } from '../../present/mission-look.ts';
import type { TitledAccount } from '../../quota/protocol.ts';
import { Notice } from '../controls.tsx';
import { useClock } from '../use-clock.ts';

const BILLING = { subscription: 'Subscription', metered: 'Billed by the token', free: 'Free' };
const NEARLY_SPENT = 80;
const MINUTE = 60_000;

export function Account(props: { account: TitledAccount; onSignIn: (ship: string) => void }): VNode {
  const { title, label, ships, auth, billing, problem, signedOut, windows, readAt, out } = props.account;
  const now = useClock(readAt !== undefined, MINUTE);
  const [ship = ''] = ships;
  const plan = auth?.plan?.replace(/^./, (first) => first.toUpperCase());
  const facts = joinFacts(plan, billing && BILLING[billing], `for ${ships.join(', ')}`);
  return (
    <section class="account" aria-label={joinFacts(title, label)}>
      <div class="spread">
        <h2 class="clip" title={joinFacts(title, label, auth?.loggedIn && auth.detail)}>
          {title} <span class="hint">{label}</span>
        </h2>
        {readAt !== undefined && (
          <span class="hint" title={`Read at ${formatClock(readAt, now)}`}>
            {now - readAt < MINUTE ? 'just now' : `${roughly(now - readAt)} ago`}
          </span>
        )}
      </div>
      <p class="hint clip" title={facts}>
        {facts}
      </p>

      {signedOut ? (
        <div class="spread wrap" title={problem}>
          <Notice level="warning">Signed out</Notice>
          <button onClick={() => props.onSignIn(ship)}>Sign In</button>
        </div>
      ) : (
        problem && (
          <Notice level="warning">
            <span class="problem" title={problem}>
              {problem}
            </span>
          </Notice>
        )
      )}
      {windows.map((window) => (
        <Window key={window.label} {...window} now={now} />
      ))}
      {windows.length === 0 && !problem && !out && <Notice level="info">Quota unknown</Notice>}
      {out && !windows.some(({ usedPercent, resetAt }) => usedPercent === 100 && resetAt === out.until) && (
        <Notice level="warning">{out.reason}</Notice>
      )}
    </section>
  );
}

function Window({ label, usedPercent, resetAt, outAt, history, now }: WindowView & { now: number }): VNode {
  const hasReset = resetAt !== undefined && resetAt <= now;
  const used = usedPercent === undefined || hasReset ? undefined : Math.floor(usedPercent);
  const level = used === undefined ? 'unknown' : used >= 100 ? 'spent' : used >= NEARLY_SPENT ? 'low' : '';
  return (
    <div class={`window ${level}`}>
      <div class="spread">
        <span class="clip">{label}</span>
        <span>{used === undefined ? 'Unknown' : `${used}% used`}</span>
      </div>
      {used === undefined ? (
        <div class="bar" />
      ) : (
        <div class="bar" role="meter" aria-label={label} aria-valuenow={used}>
          <div style={{ width: `${used}%` }} />
        </div>
      )}
      <div class="spread hint">
        <span title={resetAt === undefined ? undefined : formatClock(resetAt, now)}>
          {hasReset
            ? 'Has reset since it was read'
            : resetAt === undefined
              ? 'No reset time is known'
              : `Resets in ${roughly(resetAt - now)}`}
        </span>
        <Chart history={history} />
      </div>
      {outAt !== undefined && outAt > now && (
        <Notice level="warning">At this pace, out at {formatClock(outAt, now)}</Notice>
      )}
    </div>
  );
}

/** Time runs from the first reading to the last, and use from nothing to the whole window. */
function Chart({ history }: Pick<WindowView, 'history'>): VNode | null {
  const [start = 0] = history[0] ?? [];
  const [end = 0] = history.at(-1) ?? [];
  if (end <= start) return null;
  const points = history
    .map(([at, used]) => `${((at - start) / (end - start)) * 100},${100 - used}`)
    .join(' ');
  return (
    <svg class="chart" role="img" viewBox="0 0 100 100" preserveAspectRatio="none">
      <title>{`Use from ${formatClock(start)} to ${formatClock(end)}`}</title>
      <polygon points={`0,100 ${points} 100,100`} />
      <polyline points={points} />
    </svg>
  );
}

/** Without seconds, so that the view keeps still. */
function roughly(ms: number): string {
  return ms < MINUTE ? 'under 1m' : formatDuration(ms).replace(/ \d+s$/, '');
}
