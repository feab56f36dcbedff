/** One thing that the scripted model does. The rig words it for whichever CLI is calling. */
export type Step = Action | Prose | Hold | Fail;

/** A tool call. The next step comes once the CLI has sent its result. */
export type Action =
  | { kind: 'write'; path: string; content: string }
  | { kind: 'replace'; path: string; from: string; to: string }
  | { kind: 'shell'; command: string; needsApproval: boolean }
  | { kind: 'ask'; question: string; options: string[] }
  | { kind: 'call'; name: string; input: object };

export interface Prose {
  kind: 'say' | 'think';
  text: string;
  delayMs?: number;
}

export interface Hold {
  kind: 'hold';
  /** Resolves when a CLI waits here. */
  reached: Promise<void>;
  /** Lets every CLI past, now and later. */
  release(): void;
  wait(): Promise<void>;
}

export interface Fail {
  kind: 'fail';
  failure: 'limit' | 'overloaded' | 'auth';
  resetAt: Date;
  times: number;
}

/** Creates a file. A relative path starts at the agent's folder. */
export const write = (path: string, content: string): Step => ({ kind: 'write', path, content });

/** Changes the whole line `from` of a file to `to`. */
export const replace = (path: string, from: string, to: string): Step => ({
  kind: 'replace',
  path,
  from,
  to,
});

/**
 * Runs a shell command. At the `edit` level, Codex runs it unasked in its sandbox, and Claude Code
 * asks for all but the simplest, so list it in `allow` when no one should be asked.
 */
export const shell = (command: string): Step => ({ kind: 'shell', command, needsApproval: false });

/**
 * Runs a command that every CLI asks about at the `edit` level, outside any sandbox.
 * Use a program such as `node` or `sh`: Claude Code never asks about `touch`, `echo` or `sleep`.
 */
export const shellWithApproval = (command: string): Step => ({ kind: 'shell', command, needsApproval: true });

/** Puts a question to the user and waits for the answer. */
export const ask = (question: string, options = ['Yes', 'No']): Step => ({ kind: 'ask', question, options });

/** Calls one vendor's tool by its own name. */
export const call = (name: string, input: object): Step => ({ kind: 'call', name, input });

/**
 * Says something on the way to the next action or, at the end of a script, as the last words.
 * With `delayMs`, the text streams in pieces of 20 characters that far apart.
 */
export const say = (text: string, { delayMs = 0 } = {}): Step => ({ kind: 'say', text, delayMs });

export const think = (text: string): Step => ({ kind: 'think', text });

/** Leaves the model's next reply, with all that it says, unsent until `release()`. */
export function hold(): Hold {
  let arrive!: () => void;
  let release!: () => void;
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  const wait = () => {
    arrive();
    return released;
  };
  return { kind: 'hold', reached, release, wait };
}

/** Refuses every request that gets this far or, with `times`, only the first so many. */
export function fail(
  failure: Fail['failure'],
  { times = Infinity, resetAt = new Date(Date.now() + 3_600_000) } = {},
): Step {
  return { kind: 'fail', failure, resetAt, times };
}
