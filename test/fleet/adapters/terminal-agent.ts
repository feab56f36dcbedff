// A FleetAdapter that takes no care: no cwd, pipes that it never reads, and no error listener.
import { spawn, ChildProcess } from 'child_process';
import type { AgentSession, FleetAdapter, MissionBrief } from '@fleetspark/core';

const running: Record<number, ChildProcess> = {};

export const terminalAdapter: FleetAdapter = {
  name: 'scribe',
  async start({ id, branch, brief, depends }: MissionBrief): Promise<AgentSession> {
    const child = spawn('scribe', [brief, `${id} on ${branch} after ${depends}`], { stdio: 'pipe' });
    running[child.pid!] = child;
    return { pid: child.pid!, missionId: id, adapter: 'scribe', startedAt: new Date() };
  },
  isAlive: async ({ pid }: AgentSession) => signal(pid, 0),
  send: async ({ pid }: AgentSession, message: string) => void running[pid].stdin!.write(`${message}\n`),
  stop: async ({ pid }: AgentSession) => void signal(pid, 'SIGTERM'),
};

function signal(pid: number, name: string | number): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
