import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

interface Following {
  scroller: RefObject<HTMLDivElement | null>;
  following: boolean;
  setFollowing: (following: boolean) => void;
}

const KEYS_UP = ['ArrowUp', 'PageUp', 'Home'];

/** Keeps a scroller at its end as its content grows, until the user scrolls up or opens something in it. */
export function useFollowing(onChange: (following: boolean) => void): Following {
  const scroller = useRef<HTMLDivElement>(null);
  const [following, show] = useState(true);
  const state = useRef({ following, top: 0 }).current;

  const setFollowing = (now: boolean): void => {
    state.following = now;
    onChange(now);
    show(now);
  };
  const keepUp = (): void => {
    if (!state.following || !scroller.current) return;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    state.top = scroller.current.scrollTop;
  };

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const isAtEnd = (): boolean => element.scrollHeight - element.scrollTop - element.clientHeight < 4;

    element.addEventListener('scroll', () => {
      // The event of `keepUp`'s own move may come after the user's key, and must not undo that.
      if (isAtEnd() && element.scrollTop > state.top) setFollowing(true);
      else if (!isAtEnd() && element.scrollTop < state.top) setFollowing(false);
      state.top = element.scrollTop;
    });
    // A wheel's or a key's scrolling is animated, and fast output would cancel it before it had moved.
    const onInput = (goesUp: boolean): void => {
      if (goesUp && element.scrollTop > 0) setFollowing(false);
    };
    element.addEventListener('wheel', ({ deltaY }) => onInput(deltaY < 0), { passive: true });
    element.addEventListener('keydown', (event) => {
      onInput(KEYS_UP.includes(event.key));
      if (event.key === 'End') setFollowing(true);
      if (event.key !== 'Home') return;
      // The long way up is one jump, which no draw can cut short.
      event.preventDefault();
      element.scrollTop = 0;
    });
    element.addEventListener('click', ({ target }) => {
      if (target instanceof Element && target.closest('summary, .diff > button')) setFollowing(false);
    });

    const observer = new ResizeObserver(() =>
      isAtEnd() && !state.following ? setFollowing(true) : keepUp(),
    );
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(keepUp);

  return { scroller, following, setFollowing };
}
