import { randomUUID } from 'node:crypto';
import * as oldServer from 'a2a-sdk-v0.3/server';
import * as oldExpress from 'a2a-sdk-v0.3/server/express';
import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from 'a2a-sdk-v1';
import * as server from 'a2a-sdk-v1/server';
import * as express from 'a2a-sdk-v1/server/express';

const about = {
  name: 'Scripted agent',
  description: 'Does what the scripted model says.',
  version: '1',
  defaultInputModes: ['text/plain'],
  defaultOutputModes: ['text/plain'],
  skills: [],
};

/** Each version's own SDK, and how it words a card and the events of a task. */
export const wires = {
  '1.0': {
    sdk: { ...server, ...express },
    card: (url, streaming, rest) =>
      AgentCard.fromJSON({
        ...about,
        capabilities: { streaming },
        supportedInterfaces: [
          { url, protocolBinding: rest ? 'HTTP+JSON' : 'JSONRPC', protocolVersion: '1.0' },
        ],
      }),
    textOf: ({ parts }) =>
      parts.map(({ content }) => (content.$case === 'text' ? content.value : '')).join(''),
    task: ({ taskId, contextId }, task) =>
      server.AgentEvent.task(
        task ?? Task.fromJSON({ id: taskId, contextId, status: { state: 'TASK_STATE_SUBMITTED' } }),
      ),
    status(ids, state, text?) {
      const message = text && { ...ids, messageId: randomUUID(), role: 'ROLE_AGENT', parts: [{ text }] };
      const status = {
        state: `TASK_STATE_${state.toUpperCase().replace('-', '_')}`,
        message: message || undefined,
      };
      return server.AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...ids, status }));
    },
    artifact: (ids, artifactId, part, append) =>
      server.AgentEvent.artifactUpdate(
        TaskArtifactUpdateEvent.fromJSON({ ...ids, append, artifact: { artifactId, parts: [part] } }),
      ),
  },

  '0.3': {
    sdk: { ...oldServer, ...oldExpress },
    card: (url, streaming) => ({ ...about, url, protocolVersion: '0.3.0', capabilities: { streaming } }),
    textOf: ({ parts }) => parts.map(({ text }) => text ?? '').join(''),
    task: ({ taskId, contextId }, task) =>
      task ?? { kind: 'task', id: taskId, contextId, status: { state: 'submitted' } },
    status(ids, state, text?) {
      const parts = [{ kind: 'text', text }];
      const message = text
        ? { ...ids, kind: 'message', messageId: randomUUID(), role: 'agent', parts }
        : undefined;
      return { ...ids, kind: 'status-update', status: { state, message }, final: state !== 'working' };
    },
    artifact(ids, artifactId, { text, raw, filename }, append) {
      const part = text ? { kind: 'text', text } : { kind: 'file', file: { name: filename, bytes: raw } };
      return { ...ids, kind: 'artifact-update', append, artifact: { artifactId, parts: [part] } };
    },
  },
};
