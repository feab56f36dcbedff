import type { Account, AgentRequest, Answer, Permissions, ProgressEvent, RunTask } from './contract.ts';

/** One turn of a conversation, as an adapter sees it: what to do, and where to report. */
export interface Turn {
  readonly prompt: string;
  /** The conversation to continue. Without one, start a new one and emit its `session` event. */
  readonly conversationId?: string;
  readonly mission?: RunTask['mission'];
  readonly cwd: string;
  readonly model?: string;
  readonly effort?: string;
  /** Absolute paths. */
  readonly images: readonly string[];
  readonly account?: Account;
  readonly permissions: Permissions;
  /** Aborts on a stop or a timeout. End the agent then; the turn waits a moment for that, and no longer. */
  readonly signal: AbortSignal;

  /** Reports progress. The result's conversation id, last words and usage are taken from these events. */
  readonly emit: (event: ProgressEvent) => void;
  /** Marks the end of one of the agent's messages, so that the next does not run on from it. */
  readonly endMessage: () => void;
  /**
   * Gets the answer to a request, from the permission level or else from the user. It never rejects.
   * Abort `withdrawn` if the agent stops waiting.
   */
  readonly ask: (request: AgentRequest, withdrawn?: AbortSignal) => Promise<Answer>;
  /** Says how to hand the working agent a message. `deliver` resolves once the model has it. */
  readonly onSteer: (deliver: (message: string) => Promise<void>) => void;
}

/** What a turn that did not fail may add to its events. */
export interface TurnOutcome {
  /** `incomplete` when the agent was cut short, for example by a limit on steps. Default: `ok`. */
  status?: 'ok' | 'incomplete';
  /** Default: the last message that came as `text` events. */
  text?: string;
  model?: string;
  /** Success cannot be told from failure. */
  unconfirmed?: true;
}

/** Drives the agent until the turn is over. To fail the turn, throw, best an `AgentError`. */
export type RunTurn = (turn: Turn) => Promise<TurnOutcome | void>;
