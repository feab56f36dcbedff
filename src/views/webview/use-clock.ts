import { useEffect, useState } from 'preact/hooks';

/** The time now. While `ticking`, the component is drawn again each second. */
export function useClock(ticking: boolean): number {
  const [, setTime] = useState(0);
  useEffect(() => {
    const timer = ticking ? setInterval(() => setTime(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
  return Date.now();
}
