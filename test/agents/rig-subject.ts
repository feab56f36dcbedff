import type { Step, Subject } from '../../src/conformance/index.ts';
import {
  fail,
  hold,
  say,
  shellWithApproval,
  write,
  type Step as RigStep,
  type VendorName,
} from '../rig/index.ts';
import { Agent } from './harness.ts';

interface Particulars extends Pick<Subject, 'lacks'> {
  /** The ship's options. */
  options?: Record<string, unknown>;
  /** Words a step for this agent. Where it gives nothing, the step is worded as for any other. */
  word?: (step: Step, agent: Agent) => RigStep | RigStep[] | undefined;
}

/** A built-in adapter on its real CLI, with the scripted model behind it. */
export async function rigSubject(
  vendor: VendorName,
  { options, word, lacks }: Particulars = {},
): Promise<Subject> {
  const agent = new Agent(vendor);
  await agent.setUp(options);
  const { adapter, cwd, model, sandbox } = agent;
  // Claude Code takes full permissions from root only in a sandbox.
  process.env.IS_SANDBOX = '1';
  return {
    adapter,
    cwd,
    lacks,
    outside: agent.checkout,
    script: (steps) => agent.promptFor(steps.flatMap((step) => word?.(step, agent) ?? forModel(step))),
    heard: (cue) => model.requests.flatMap(({ text }) => (text.includes(cue) ? text : [])).join('\n'),
    useQuota: (usedPercent) =>
      model.setQuota(sandbox.logins[vendor], { usedPercent, resetAt: new Date(Date.now() + 3_600_000) }),
    isWorking: async () => (await sandbox.processes()).length > 0,
    close: () => agent.tearDown(),
  };
}

function forModel(step: Step): RigStep {
  switch (step.kind) {
    case 'say':
      return say(step.text);
    case 'write':
      return write(step.path, step.content);
    case 'run':
      return shellWithApproval(step.command);
    case 'wait':
      return { ...hold(), wait: step.until };
    case 'fail':
      return fail('limit');
    case 'message':
      throw new Error('Each vendor has its own way to send a message, so the subject must word it.');
  }
}
