import { inEmptyFolder, type Cli } from '../adapter/cli.ts';
import { deferred } from '../adapter/deferred.ts';
import { AgentProcess, type Launch } from './agent-process.ts';

/** Runs a short command of an agent's program, and gives what it printed or fails with its complaint. */
export function outputOf(cli: Cli, launch: Pick<Launch, 'args' | 'env' | 'account'>): Promise<string> {
  return inEmptyFolder(async (place) => {
    const agent = new AgentProcess(cli, { ...launch, ...place });
    let output = '';
    agent.stdout.setEncoding('utf8').on('data', (text: string) => (output += text));
    agent.stdin.end();
    return (await agent.exited) === 0 ? output : agent.until(deferred<never>().promise);
  });
}
