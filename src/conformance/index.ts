import { basics } from './basics.ts';
import { capabilities } from './capabilities.ts';
import { levels } from './levels.ts';
import type { Subject } from './subject.ts';
import { withTrial } from './trial.ts';

export type { Step, Subject } from './subject.ts';

export interface Check {
  name: string;
  /** Rejects, saying why, when the adapter does not do what it declares. */
  run: () => Promise<void>;
}

/**
 * The checks that an adapter must pass: those for every adapter, and one for each capability and
 * permission level that it declares. Give each to your test runner.
 *
 *     for (const { name, run } of await conformanceChecks(openSubject)) test(name, run);
 */
export function conformanceChecks(open: () => Subject | Promise<Subject>): Promise<Check[]> {
  return withTrial(open, ({ adapter }) =>
    [...basics, ...capabilities, ...levels]
      .filter(({ appliesTo }) => appliesTo?.(adapter) ?? true)
      .map(({ name, check }) => ({ name, run: () => withTrial(open, check) })),
  );
}
