import type { Step, Subject } from '../../../src/conformance/index.ts';
import { fail, hold, say } from '../../rig/index.ts';
import { aiderCommand, aiderEdit, oneByOne, standIns } from '../../rig/stand-ins/index.ts';
import { Agent } from '../harness.ts';

export default async (): Promise<Subject> => {
  const agent = new Agent('aider');
  await agent.setUp();
  const { adapter, cwd, model, sandbox } = agent;
  return {
    adapter,
    cwd,
    account: standIns.aider,
    outside: agent.checkout,
    script: (steps) => agent.promptFor(oneByOne(...repliesFor(steps))),
    heard: (cue) => model.requests.flatMap(({ text }) => (text.includes(cue) ? text : [])).join('\n'),
    isWorking: async () => (await sandbox.processes()).length > 0,
    close: () => agent.tearDown(),
  };
};

/** One reply holds all the steps. To wait in between, it names a file, which makes Aider ask the model again. */
function repliesFor(steps: Step[]) {
  const replies = [[]];
  for (const step of steps) {
    const reply = replies.at(-1);
    if (step.kind === 'say') reply.push(say(step.text));
    if (step.kind === 'write') reply.push(aiderEdit(step.path, '', step.content));
    if (step.kind === 'run') reply.push(aiderCommand(step.command));
    if (step.kind === 'fail') reply.push(fail('auth'));
    if (step.kind === 'wait') {
      reply.push(say('Show me notes.txt first.'));
      replies.push([{ ...hold(), wait: step.until }]);
    }
  }
  return replies;
}
