import { useEffect, useState } from 'preact/hooks';

/** The time now. While `ticking`, the component is drawn again every `ms`. */
export function useClock(ticking: boolean, ms = 1000): number {
  const [, setTime] = useState(0);
  useEffect(() => {
    const timer = ticking ? setInterval(() => setTime(Date.now()), ms) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
  return Date.now();
}
