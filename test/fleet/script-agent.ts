import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** For tests that need work done and no real agent: each brief is a shell command. */
export const SCRIPT_AGENT = {
  'agent.mjs': readFileSync(join(import.meta.dirname, 'adapters/script-agent.mjs'), 'utf8'),
};

export const scriptShip = (id: string, settings = {}) => ({
  id,
  adapter: './agent.mjs',
  permissions: 'full',
  billing: 'free',
  env: { SHIP: id },
  ...settings,
});
