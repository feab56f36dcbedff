import type { ActivityEvent, AgentRequest, Answer } from '../adapter/contract.ts';

/** One line of a mission's transcript. Setup, commit and verify appear in it as tool calls. */
export type TranscriptEvent =
  | ActivityEvent
  | { type: 'run-started'; at: number; ship: string; reason: string }
  /** What the agent was told: the brief, a message of the user's, or one of Fleet's own. */
  | { type: 'prompt'; from: 'brief' | 'user' | 'fleet'; text: string; midRun?: boolean }
  | { type: 'request'; id: string; request: AgentRequest }
  /** Without an answer, the request was withdrawn. */
  | { type: 'answer'; id: string; answer?: Answer }
  | { type: 'run-ended'; at: number; state: 'done' | 'failed' | 'stopped' | 'queued'; reason?: string };

/** The events between two byte offsets of a transcript. Offsets make reading exact: no gap, no repeat. */
export interface TranscriptPage {
  events: TranscriptEvent[];
  start: number;
  end: number;
}
