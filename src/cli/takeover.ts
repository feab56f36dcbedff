import { keepStandby } from '../core/engine/standby.ts';
import { takeOverHere } from '../core/engine/takeover.ts';
import { loadAdapter } from '../programs/load-adapter.ts';
import { withFleet, type Cli } from './context.ts';

/** Leaves the alternate screen and shows the cursor, which an interface that was ended may not have done. */
const RESTORE_SCREEN = '\x1b[?1049l\x1b[?25h';

export function takeOver(cli: Cli, id: string): Promise<void> {
  const { output } = cli;
  return withFleet(cli, async (session) => {
    await takeOverHere(session, id, loadAdapter, () => {
      output.line('Leave the agent to hand the conversation back to Fleet.');
      // Ctrl-C is for the agent.
      process.on('SIGINT', () => {}).on('SIGHUP', () => {});
    }).finally(() => keepStandby(session, session.location, cli.programs)());
    if (process.stdout.isTTY) process.stdout.write(RESTORE_SCREEN);
    output.result({ id }, 'The take-over has ended. "fleet status" shows how the mission goes on.');
  });
}
