import assert from 'node:assert/strict';
import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Adapter, ProgressEvent, ResumeOptions, RunResult, RunTask } from '../core/adapter/contract.ts';
import { deferred } from '../core/adapter/deferred.ts';
import { openConversation } from '../core/adapter/open.ts';
import type { Step, Subject } from './subject.ts';

const POLL_MS = 20;

export interface Rule {
  name: string;
  /** Default: to every adapter. */
  appliesTo?: (adapter: Adapter) => boolean;
  check: (trial: Trial) => Promise<void>;
}

export async function withTrial<T>(
  open: () => Subject | Promise<Subject>,
  use: (trial: Trial) => T | Promise<T>,
): Promise<T> {
  const subject = await open();
  const scratch = await realpath(await mkdtemp(join(tmpdir(), 'fleet-conformance-')));
  const { cwd = join(scratch, 'work'), outside = join(scratch, 'outside') } = subject;
  const trial = new Trial(subject, cwd, outside);
  try {
    for (const folder of [cwd, outside]) await mkdir(folder, { recursive: true });
    return await use(trial);
  } finally {
    trial.end();
    await subject.close?.();
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** One check's hold on a subject. It calls the adapter as Fleet does. */
export class Trial {
  readonly adapter: Adapter;
  private readonly over = new AbortController();

  constructor(
    readonly subject: Subject,
    readonly cwd: string,
    readonly outside: string,
  ) {
    this.adapter = subject.adapter;
  }

  can(kind: Step['kind']): boolean {
    return !this.subject.lacks?.some((lacking) => lacking === kind);
  }

  /** Scripts those of the steps that the agent can take. */
  async cue(...steps: Step[]): Promise<string> {
    return this.subject.script(steps.filter(({ kind }) => this.can(kind)));
  }

  /** By default, at the lowest level that lets the agent edit. */
  task(prompt: string, options: ResumeOptions = {}): RunTask {
    const level = this.adapter.levels?.includes('edit') ? 'edit' : 'full';
    const { cwd, subject } = this;
    const { signal } = this.over;
    return { prompt, cwd, account: subject.account, permissions: { level, allow: [] }, signal, ...options };
  }

  /** Runs a whole turn, and makes sure that the agent had its cue. */
  async run(steps: Step[], options?: ResumeOptions): Promise<RunResult> {
    const cue = await this.cue(...steps);
    const result = await this.adapter.run(this.task(cue, options));
    await this.assertHeard(cue, cue, `The agent never got its prompt. ${describe(result)}`);
    return result;
  }

  /** Starts a turn, and returns once the agent waits between the two lists of steps. */
  async pause(before: Step[], after: Step[], options?: ResumeOptions): Promise<PausedTurn> {
    const [reached, released] = [deferred(), deferred()];
    const until = (): Promise<void> => {
      reached.resolve();
      return released.promise;
    };
    const cue = await this.cue(...before, { kind: 'wait', until }, ...after);
    const events: ProgressEvent[] = [];
    const onEvent = (event: ProgressEvent): void => void events.push(event);
    const result = openConversation(this.adapter, this.task(cue, { ...options, onEvent }));
    result.then(
      (early) => reached.reject(new Error(`The turn ended early. ${describe(early)}`)),
      reached.reject,
    );
    await reached.promise;

    const session = (): string | undefined => events.find((it) => it.type === 'session')?.conversationId;
    const conversationId = (): Promise<string> => this.eventually(session, 'No session event came.');
    return { cue, events, result, conversationId, release: released.resolve };
  }

  async assertHeard(cue: string, text: string, complaint: string): Promise<void> {
    assert.ok((await this.subject.heard(cue)).includes(text), complaint);
  }

  async eventually<T>(get: () => T | undefined | false | Promise<T | false>, complaint: string): Promise<T> {
    const deadline = Date.now() + (this.subject.patienceMs ?? 60_000);
    for (;;) {
      const value = await get();
      if (value) return value;
      assert.ok(Date.now() < deadline, complaint);
      await sleep(POLL_MS);
    }
  }

  /** Stops whatever a failed check left running. */
  end(): void {
    this.over.abort();
  }
}

interface PausedTurn {
  cue: string;
  events: ProgressEvent[];
  result: Promise<RunResult>;
  conversationId: () => Promise<string>;
  release: () => void;
}

export function say(text: string): Step {
  return { kind: 'say', text };
}

export function write(folder: string, name: string): Step {
  return { kind: 'write', path: join(folder, name), content: `${name}\n` };
}

export function assertOk(result: RunResult): void {
  assert.ok(result.status === 'ok', `The turn did not succeed. ${describe(result)}`);
}

function describe({ status, failure, text }: RunResult): string {
  return `Its status was "${status}": ${failure?.message ?? text}`;
}
