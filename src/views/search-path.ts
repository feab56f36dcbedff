import which from 'which';
import { widenPath } from '../core/process/login-path.ts';

let widened: Promise<string> | undefined;

/** The PATH with the login shell's added, which an editor started from the desktop may lack. */
export function wholePath(): Promise<string> {
  return (widened ??= widenPath());
}

/** A login shell can take seconds, so this waits for it only when one of the programs is missing. */
export async function pathReadyFor(programs: string[]): Promise<void> {
  const whole = wholePath();
  if (programs.some((program) => !which.sync(program, { nothrow: true }))) await whole;
}
