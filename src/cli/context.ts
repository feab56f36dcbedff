import { formatProblem } from '../core/config/files.ts';
import type { Problem } from '../core/config/types.ts';
import type { FleetSession } from '../core/engine/session.ts';
import { UsageError } from '../core/errors.ts';
import { locateFleet } from '../core/location.ts';
import { openFleet } from '../fleet.ts';
import type { Output } from './output.ts';

export interface Cli {
  output: Output;
  /** The folder of the built programs. */
  programs: string;
}

export async function withFleet<Result>(
  { programs }: Cli,
  use: (session: FleetSession) => Promise<Result> | Result,
  { schedules = false, isAboutToRun = false } = {},
): Promise<Result> {
  const session = await openFleet(await locateFleet(process.cwd()), { programs, schedules, isAboutToRun });
  try {
    return await use(session);
  } finally {
    await session.close();
  }
}

/** Prints the config's problems, and throws if one is an error. */
export function requireValid({ output }: Cli, problems: readonly Problem[]): void {
  for (const problem of problems) output.warn(formatProblem(problem));
  const errors = problems.filter(({ severity }) => severity === 'error');
  if (errors.length === 0) return;
  const error = `The config has ${errors.length === 1 ? 'an error' : `${errors.length} errors`}.`;
  output.result({ error, problems });
  throw new UsageError(error);
}
