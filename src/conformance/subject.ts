import type { Account, Adapter } from '../core/adapter/contract.ts';

/** An adapter under test, and the means to make its agent do a thing. Each check opens its own. */
export interface Subject {
  adapter: Adapter;
  account?: Account;
  /** Where the agent works. Default: a temporary folder. */
  cwd?: string;
  /** A scratch folder where the `edit` level must not let it write. Default: a temporary folder. */
  outside?: string;
  /** The steps that the agent has no means to take, at any level. */
  lacks?: readonly ('write' | 'run')[];
  /** How long to wait for something that may never happen. Default: a minute. */
  patienceMs?: number;

  /** Gives a cue: once a message that holds it reaches the agent, the agent takes these steps. */
  script(steps: Step[]): string | Promise<string>;
  /** All that the agent has been told in the conversation that got this cue, earlier turns included. */
  heard(cue: string): string | Promise<string>;
  /** Makes the vendor report this much of the login's quota as used. Needed with the `quota` capability. */
  useQuota?(percent: number): void | Promise<void>;
  /** Whether anything of the agent's still runs. With it, the suite checks that a stop ends the agent. */
  isWorking?(): boolean | Promise<boolean>;
  close?(): void | Promise<void>;
}

/** What an agent can be told to do. It should try each step, and leave any refusal to the adapter. */
export type Step =
  /** Says something on the way or, as the last step, as its last words. */
  | { kind: 'say'; text: string }
  /** Creates the file at an absolute path. */
  | { kind: 'write'; path: string; content: string }
  /** Runs a shell command that writes outside the agent's folder, and so outside any sandbox. */
  | { kind: 'run'; command: string }
  /** Calls `until` once the steps before are done, and stays in the turn until that resolves. */
  | { kind: 'wait'; until: () => Promise<void> }
  /** Meets an error that it cannot get past, such as a model that refuses every request. */
  | { kind: 'fail' }
  /** Messages another mission's agent through the vendor's own channel. Only with `peerMesh`. */
  | { kind: 'message'; missionId: string; conversationId: string; text: string };
