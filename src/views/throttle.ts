/** Runs `action` at once, and then at most every `ms`. The last call is never lost. */
export function throttle(ms: number, action: () => void): () => void {
  let resting = false;
  let wanted = false;
  const call = (): void => {
    wanted = resting;
    if (resting) return;
    resting = true;
    setTimeout(() => {
      resting = false;
      if (wanted) call();
    }, ms);
    action();
  };
  return call;
}
