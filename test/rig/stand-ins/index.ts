import { join } from 'node:path';
import type { Script } from '../script.ts';
import { say, type Step } from '../steps.ts';

/** Accounts for the agents that cannot run on the scripted model, or that npm cannot install. A ship takes `command` and `env`. */
export const standIns = {
  amp: {
    vendor: 'amp',
    command: join(import.meta.dirname, 'amp.js'),
    env: { AMP_API_KEY: 'made-up-amp-key' },
  },
  aider: {
    vendor: 'aider',
    command: process.env.FLEET_TEST_AIDER ?? join(import.meta.dirname, 'aider.js'),
    env: { ANTHROPIC_API_KEY: 'made-up-aider-key' },
  },
};

/** Aider has no tools: its model writes edits and commands into its reply. */
export const aiderEdit = (path: string, from: string, to: string) =>
  say(`\n\n${path}\n\`\`\`\n<<<<<<< SEARCH\n${from}=======\n${to}>>>>>>> REPLACE\n\`\`\`\n\n`);

export const aiderCommand = (command: string) => say(`\n\n\`\`\`bash\n${command}\n\`\`\`\n\n`);

/** Gives each request the next of these replies. */
export function oneByOne(...replies: Step[][]): Script {
  return () => replies.shift() ?? [];
}
