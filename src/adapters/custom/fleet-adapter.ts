/** A simpler shape of adapter, which starts an agent and is asked whether it still runs. */
export interface FleetAdapter {
  name: string;
  /** The current folder is the mission's worktree. */
  start(mission: MissionBrief, context?: string): Promise<AgentSession>;
  isAlive(session: AgentSession): Promise<boolean>;
  /** Hands a message to the working agent. If it cannot, declare it without the parameters. */
  send(session: AgentSession, message: string): Promise<void>;
  stop(session: AgentSession): Promise<void>;
}

export interface MissionBrief {
  id: string;
  branch: string;
  /** All that the agent is to read: the brief, its prerequisites' reports, and any hand-over. */
  brief: string;
  agent: string;
  depends: string[];
}

export interface AgentSession {
  /** 0 for an agent on another machine. */
  pid: number;
  missionId: string;
  adapter: string;
  startedAt: Date;
}
