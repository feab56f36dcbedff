import type { Situation } from '../routing/scheduler.ts';
import type { CommandArgs, CommandName, CommandResult } from './commands.ts';
import type { EngineContext } from './context.ts';
import type { ProbeSchedule } from './probe-schedule.ts';
import type { MergeQueue } from './merge-queue.ts';
import type { MergeWatch } from './merge-watch.ts';
import type { Pool } from './pool.ts';
import type { Runs } from './runs.ts';

/** All of an engine, as its commands see it. */
export interface EngineParts extends EngineContext {
  runs: Runs;
  pool: Pool;
  probes: ProbeSchedule;
  mergeQueue: MergeQueue;
  mergeWatch: MergeWatch;
  situation: () => Situation;
  /** The environment of whoever sent the command, if that is another process. */
  caller?: NodeJS.ProcessEnv;
}

/** Checks a command, and turns it into journal events and orders. `token` is the same when it is sent again. */
export type Handler<Name extends CommandName> = (
  engine: EngineParts,
  args: CommandArgs<Name>,
  token: string,
) => Promise<CommandResult<Name>> | CommandResult<Name>;
