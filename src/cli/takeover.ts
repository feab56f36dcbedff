import { keepStandby } from '../core/engine/standby.ts';
import { takeOverHere } from '../core/engine/takeover.ts';
import { loadAdapter } from '../programs/load-adapter.ts';
import { withFleet, type Cli } from './context.ts';

export function takeOver(cli: Cli, id: string): Promise<void> {
  return withFleet(cli, async (session) => {
    cli.output.line('Leave the agent to hand the conversation back to Fleet.');
    // Ctrl-C is for the agent.
    process.on('SIGINT', () => {});
    await takeOverHere(session, id, loadAdapter);
    keepStandby(session, session.location, cli.programs)();
  });
}
