import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { MissionView } from '../../../core/engine/snapshot.ts';
import type { TranscriptPage } from '../../../core/state/transcript-event.ts';
import { entriesOf, startOfTail } from '../../present/transcript-entries.ts';
import { TranscriptWindow } from '../../present/transcript-window.ts';
import { Icon, Notice } from '../controls.tsx';
import { useAttempts } from '../host.ts';
import { call } from './call.ts';
import { EntryView } from './entries.tsx';
import { useFollowing } from './use-following.ts';

/** `children` stand in for a transcript that has nothing in it yet. */
export function Transcript({
  mission,
  children,
}: {
  mission: MissionView;
  children: ComponentChildren;
}): VNode {
  const [pages, setPages] = useState<TranscriptPage[] | undefined>(mission.transcript ? undefined : []);
  const loaded = useMemo(() => openWindow(setPages), []);
  const reading = useAttempts();
  const earlier = useAttempts();
  const { scroller, following, setFollowing } = useFollowing((now) => loaded.follow(now));

  useLayoutEffect(() => {
    if (mission.transcript) reading.attempt(() => loaded.open());
    return () => loaded.close();
  }, []);

  const live = mission.state === 'running' || mission.state === 'needs-input';
  const isBlocked = mission.landing === 'blocked';
  const entries = useMemo(() => {
    const all = entriesOf(pages ?? []);
    const last = all.at(-1);
    // While a merge is blocked, the footer says why, and what to do about it.
    if (isBlocked && last?.type === 'note' && last.level === 'warning') all.pop();
    return all;
  }, [pages, isBlocked]);

  /** The key of the first entry that is drawn. Without one, all that is loaded is drawn. */
  const top = useRef<string | undefined>(undefined);
  if (following) top.current = entries[startOfTail(entries)]?.key;
  const undrawn = Math.max(
    0,
    entries.findIndex(({ key }) => key === top.current),
  );
  const hasEarlier = undrawn > 0 || Boolean(pages?.[0]?.start);
  const showEarlier = (): void => {
    setFollowing(false);
    top.current = undefined;
    earlier.attempt(() => loaded.loadEarlier());
  };

  // What is earlier goes in above what is being read, which must stay where it is.
  const heightBefore = following ? 0 : (scroller.current?.scrollHeight ?? 0);
  useLayoutEffect(() => {
    const element = scroller.current;
    const added = element && !following && element.scrollHeight - heightBefore;
    // Even a move by nothing would cancel the user's own scrolling.
    if (added) element.scrollTop += added;
  }, [entries[undrawn]?.key]);
  const error = reading.error ?? earlier.error;

  return (
    <main>
      <div class="scroller" ref={scroller} tabIndex={0} role="log" aria-live="off" aria-label="Transcript">
        <div class="column transcript">
          {hasEarlier && (
            <button class="link earlier" disabled={earlier.busy} onClick={showEarlier}>
              Show earlier
            </button>
          )}
          {entries.slice(undrawn).map((entry) => (
            <EntryView key={entry.key} entry={entry} live={live} />
          ))}
          {pages && entries.length === 0 && children}
          {error && <Notice level="error">{error}</Notice>}
        </div>
      </div>
      {!following && (
        <button class="latest" onClick={() => setFollowing(true)}>
          <Icon icon="arrow-down" /> Jump to Latest
        </button>
      )}
    </main>
  );
}

function openWindow(setPages: (pages: TranscriptPage[]) => void): TranscriptWindow {
  const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
  return new TranscriptWindow({
    read: (before) => call('read', { before }),
    next: (from) => call('next', { from }),
    // Resting for as long as a draw took leaves half of the time to the user, whatever the agent prints.
    draw: async (pages) => {
      const began = performance.now();
      setPages(pages);
      await pause(0);
      await pause(performance.now() - began);
    },
  });
}
