import type { Situation } from '../routing/scheduler.ts';
import type { CommandArgs, CommandName, CommandResult } from './commands.ts';
import type { Deck } from './deck.ts';
import type { Lookout } from './lookout.ts';
import type { MergeQueue } from './merge-queue.ts';
import type { MergeWatch } from './merge-watch.ts';
import type { Pool } from './pool.ts';
import type { Runs } from './runs.ts';

/** All of an engine, as its commands see it. */
export interface Helm extends Deck {
  runs: Runs;
  pool: Pool;
  lookout: Lookout;
  mergeQueue: MergeQueue;
  mergeWatch: MergeWatch;
  situation: () => Situation;
  /** The environment of whoever sent the command, if that is another process. */
  caller?: NodeJS.ProcessEnv;
}

/** Checks a command, and turns it into journal events and orders. `token` is the same when it is sent again. */
export type Handler<Name extends CommandName> = (
  helm: Helm,
  args: CommandArgs<Name>,
  token: string,
) => Promise<CommandResult<Name>> | CommandResult<Name>;
