/** Gives up on a promise `graceMs` after the signal aborts. The work behind it is the caller's to end. */
export function untilAborted<Value>(
  promise: Promise<Value>,
  signal: AbortSignal,
  graceMs = 0,
): Promise<Value> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => void setTimeout(() => reject(signal.reason as Error), graceMs);
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp, { once: true });
    void promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/** Runs tasks one after another, in the order given. */
export function oneAtATime(): <Result>(task: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => {});
    return result;
  };
}
