import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../rig/index.ts';
import { useRig, type TestFleet } from './harness.ts';

/** A brief, or a message, that has the shell agent run these commands. */
export function commands(...lines: string[]) {
  return ['Do this:', ...lines.map((line) => `$ ${line}`)].join('\n');
}

export function mission(id: string, ...lines: string[]) {
  return { id, brief: commands(...lines) };
}

/** The rig with a shell script for an agent, for tests in which no vendor's CLI is the point. */
export function useShellRig() {
  const rig = useRig({ installed: [] });
  const adapter = () => join(rig.sandbox.root, 'shell-agent.ts');
  const ship = (more = {}) => ({ id: 'shell', adapter: adapter(), ...more });
  beforeEach(() => copyFileSync(join(import.meta.dirname, 'adapters/shell-agent.ts'), adapter()));
  return {
    get sandbox() {
      return rig.sandbox;
    },
    ship,
    fleet: (config, files?, folder?) => rig.fleet({ ships: [ship()], ...config }, files, folder),
    /** Waits for the background jobs, such as a removal. */
    quiet: () => eventually(async () => (await rig.sandbox.processes()).length === 0),
  };
}

/** The warnings in a mission's transcript. */
export async function warningsOf(fleet: TestFleet, id: string) {
  return (await fleet.events(id))
    .filter(({ type, level }) => type === 'note' && level === 'warning')
    .map(({ text }) => text);
}
