import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { standIns } from '../rig/stand-ins/index.ts';
import { vendorNamed } from '../rig/vendors/index.ts';
import { acpAgents, assertOk, describeAgentsOf } from './harness.ts';

// On Windows, the arguments of a `.cmd` launcher pass through a shell, and may total 8,191 characters.
describeAgentsOf(
  'the command line',
  ['claude-code', 'codex', ...acpAgents, 'cursor', 'amp', 'aider'],
  (agent) => {
    it('holds none of a long brief, which reaches the model as it is', async () => {
      const { vendor, sandbox } = agent;
      const folder = join(sandbox.root, 'Program Files');
      const real = standIns[vendor]?.command ?? vendorNamed(vendor).command;
      sandbox.write(folder, { agent: `#!/bin/sh\necho "$@" >> "${folder}/args"\nexec "${real}" "$@"\n` });
      const prompt = `${agent.promptFor([])}${'\nSay "a" & \'b\' | %PATH% ^ $HOME `c` \\'.repeat(600)}`;
      const account = { vendor, ...standIns[vendor], command: join(folder, 'agent') };
      assertOk(await agent.run([], { prompt, account }));

      assert.ok(agent.model.requests.some(({ userText }) => userText.includes(prompt)));
      const args = readFileSync(join(folder, 'args'), 'utf8');
      assert.doesNotMatch(args, /[%&|^!]/);
      assert.ok(args.length < 4000);
    });
  },
);
