import { createA2AAdapter } from '../../src/adapters/a2a/index.ts';
import type { Subject } from '../../src/conformance/index.ts';
import { startA2AServer } from '../rig/a2a.ts';
import { rigSubject } from './rig-subject.ts';

export async function a2aSubject(wire: '1.0' | '0.3'): Promise<Subject> {
  // The server needs the model, so its address is known only afterwards.
  const subject = await rigSubject('a2a', { options: { agentUrl: 'http://agent.invalid' }, lacks: ['run'] });
  const server = await startA2AServer({ url: new URL(process.env.ANTHROPIC_BASE_URL).origin }, { wire });
  return {
    ...subject,
    adapter: createA2AAdapter({ agentUrl: server.url }),
    isWorking: () => server.cancelled.length === 0,
    close: () => server.stop().then(subject.close),
  };
}
