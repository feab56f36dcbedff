import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Step } from 'agent-fleet/conformance';

/** The model behind quill.js. Each request gets the conversation's next step. */
export async function startMockModel() {
  const scripts = new Map<string, Step[]>();
  const conversations = new Map<string | undefined, { heard: string; steps: Step[] }>();
  const server = createServer(async (request, response) => {
    const prompt = await text(request);
    const { heard = '', steps = [] } = conversations.get(request.url) ?? {};
    for (const [cue, script] of scripts) if (prompt.includes(cue)) steps.push(...script);
    conversations.set(request.url, { heard: heard + prompt, steps });

    const step = steps.shift();
    if (step?.kind === 'wait') await step.until();
    response.writeHead(step ? 200 : 204).end(JSON.stringify(step));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    script(steps: Step[], cue: string = crypto.randomUUID()) {
      scripts.set(cue, steps);
      return cue;
    },
    conversationWith: (cue: string) =>
      [...conversations.values()].find(({ heard }) => heard.includes(cue))?.heard ?? '',
    stop: () => void server.close().closeAllConnections(),
  };
}
