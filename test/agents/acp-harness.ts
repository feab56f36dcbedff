import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Subject } from '../../src/conformance/index.ts';
import type { VendorName } from '../rig/index.ts';
import { cursorStandIn } from '../rig/vendors/cursor.ts';
import { vendorNamed } from '../rig/vendors/index.ts';
import { describeAgents, type Agent } from './harness.ts';
import { rigSubject } from './rig-subject.ts';

export const realAgents: VendorName[] = ['gemini', 'opencode', 'copilot'];

export function describeAcp(title: string, only: VendorName[], suite: (agent: Agent) => void): void {
  const withInstall = (agent: Agent) => {
    beforeEach(() => install(agent));
    suite(agent);
  };
  describeAgents(title, withInstall, only);
}

export async function acpSubject(vendor: VendorName): Promise<Subject & { agent: Agent }> {
  let agent!: Agent;
  // A subject shows its agent only to `word`.
  const subject = await rigSubject(vendor, { word: (_step, its) => void (agent = its) });
  await subject.script([{ kind: 'say', text: '' }]);
  install(agent);
  return { ...subject, agent };
}

/** A default sandbox has none of these agents. */
function install({ vendor, sandbox, model }: Agent): void {
  const { command, configDir, env } = vendorNamed(vendor);
  const real = join(import.meta.dirname, '../rig/node_modules/.bin', command);
  symlinkSync(vendor === 'cursor' ? cursorStandIn : real, join(sandbox.bin, command));
  sandbox.logins[vendor] = sandbox.addLogin(vendor, 'ambient', { configDir: join(sandbox.home, configDir) });
  Object.assign(process.env, env(`${model.url}/${vendor}`));
}
