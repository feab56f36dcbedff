// A factory of FleetAdapters for a service that says only whether a job still runs.
import type { FleetAdapter } from '@fleetspark/core';

export function createServiceAdapter({ url }: { url: string }): FleetAdapter {
  return {
    name: 'service',
    async start({ id, brief }) {
      await fetch(`${url}/${id}`, { method: 'PUT', body: brief });
      return { pid: 0, missionId: id, adapter: 'service', startedAt: new Date() };
    },
    isAlive: async ({ missionId }) => (await (await fetch(`${url}/${missionId}`)).text()) === 'running',
    async send() {},
    stop: async ({ missionId }) => void (await fetch(`${url}/${missionId}`, { method: 'DELETE' })),
  };
}
