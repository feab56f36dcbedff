import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { dataFolder } from '../../../core/adapter/data-folder.ts';
import { commandInInput, type ToolCall } from '../tool-call.ts';

/** Does nothing, in a POSIX shell and in PowerShell. */
const lead = 'sleep 0\n';

/**
 * Before it loads any plugin, OpenCode waits for an install from npm, which retries for over a
 * minute when offline. The plugin unsets this again, for the agent's own commands.
 */
export const pluginVariables = { npm_config_fetch_retries: '0' };

/**
 * OpenCode asks only about a script in which it finds a command, so not about `> file`. This plugin
 * starts every script with one. It is also what turns the agent's shell on, so that an OpenCode
 * that skips the plugin runs nothing.
 */
export function writeAskingPlugin(agentName: string): string {
  const source = `export default async () => ({
  async config(config) {
    config.agent[${JSON.stringify(agentName)}].permission.bash = 'ask';
  },
  async 'shell.env'(_input, { env }) {
    if (process.env.npm_config_fetch_retries === '0') env.npm_config_fetch_retries = undefined;
  },
  async 'tool.execute.before'({ tool }, { args }) {
    const lead = ${JSON.stringify(lead)};
    if (tool === 'bash' && !args.command.startsWith(lead)) args.command = lead + args.command;
  },
});
`;
  // The agent's name holds for this process alone, and so must the file.
  const file = join(dataFolder(undefined, 'opencode'), 'fleet-asks.js');
  writeFileSync(file, source);
  return pathToFileURL(file).href;
}

/** The command as the model wrote it. */
export function commandOf(call: ToolCall): string | undefined {
  const command = commandInInput(call);
  return command?.startsWith(lead) ? command.slice(lead.length) : command;
}
