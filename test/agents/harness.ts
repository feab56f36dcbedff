import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { loadBuiltIn } from '../../src/adapters/load.ts';
import type {
  Adapter,
  AgentRequest,
  Answer,
  ProgressEvent,
  ResumeOptions,
  RunResult,
} from '../../src/core/adapter/contract.ts';
import {
  createSandbox,
  eventually,
  startModel,
  vendors,
  type Sandbox,
  type ScriptedModel,
  type Step,
  type VendorName,
} from '../rig/index.ts';
import { cursorStandIn } from '../rig/vendors/cursor.ts';

/** The real CLIs that speak the Agent Client Protocol. */
export const acpAgents: VendorName[] = ['gemini', 'opencode', 'copilot'];

/** Declares the same tests for Claude Code and Codex, or for `only`. */
export function describeAgents(title: string, suite: (agent: Agent) => void, only = vendors): void {
  describeAgentsOf(title, only, suite);
}

/** Declares the same tests for each of these CLIs. Each test gets a fresh `Agent`. */
export function describeAgentsOf(title: string, only: VendorName[], suite: (agent: Agent) => void): void {
  for (const vendor of only) {
    describe(`${vendor}: ${title}`, () => {
      const agent = new Agent(vendor);
      beforeEach(() => agent.setUp());
      afterEach(() => agent.tearDown());
      suite(agent);
    });
  }
}

/** An adapter on its real CLI, in a linked worktree, with all that it reports on record. */
export class Agent {
  adapter!: Adapter;
  model!: ScriptedModel;
  sandbox!: Sandbox;
  checkout!: string;
  cwd!: string;
  events: ProgressEvent[] = [];
  requests: AgentRequest[] = [];

  readonly #ownEnv = { ...process.env };
  #scripts = 0;

  constructor(readonly vendor: VendorName) {}

  async setUp(options = {}): Promise<void> {
    this.events = [];
    this.requests = [];
    this.model = await startModel();
    this.sandbox = await sandboxFor(this.vendor, this.model);
    this.checkout = await this.sandbox.createRepo({ 'notes.txt': 'one\ntwo\n' });
    this.cwd = join(this.sandbox.root, 'worktree');
    await this.sandbox.git(this.checkout, 'worktree', 'add', this.cwd);
    this.adapter = await loadBuiltIn(this.vendor, options)!;
    // Adapters hand this process's environment to their agents.
    replaceEnv(this.sandbox.env);
  }

  async tearDown(): Promise<void> {
    replaceEnv(this.#ownEnv);
    await this.sandbox.dispose();
    await this.model.stop();
  }

  /** Scripts the steps and returns a message that sets them off. */
  promptFor(steps: Step[]): string {
    const phrase = `Task #${++this.#scripts}.`;
    this.model.script(phrase, steps);
    return phrase;
  }

  run(steps: Step[], options: ResumeOptions & { prompt?: string } = {}): Promise<RunResult> {
    return this.adapter.run({ prompt: this.promptFor(steps), ...this.#options(options) });
  }

  resume(conversationId: string, steps: Step[], options: ResumeOptions = {}): Promise<RunResult> {
    return this.adapter.resume(conversationId, this.promptFor(steps), this.#options(options));
  }

  /** Options under which the user gives this answer to every request. */
  answering(answer: Answer): ResumeOptions {
    return {
      onRequest: async (request) => {
        this.requests.push(request);
        return answer;
      },
    };
  }

  eventsOf<Type extends ProgressEvent['type']>(type: Type) {
    return this.events.filter(
      (event): event is Extract<ProgressEvent, { type: Type }> => event.type === type,
    );
  }

  /** All the prose of one kind, as a transcript would join it. */
  prose(type: 'text' | 'thinking' = 'text'): string {
    return this.eventsOf(type)
      .map(({ text }) => text)
      .join('');
  }

  async conversationId(): Promise<string> {
    return (await eventually(() => this.eventsOf('session').at(-1))).conversationId;
  }

  /** What the model was last sent. */
  get lastRequest() {
    return this.model.requests.at(-1)!;
  }

  /** A file of the worktree, or `undefined` when it is not there. */
  read(path: string): string | undefined {
    const file = join(this.cwd, path);
    return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  }

  /** An account whose program is this shell script. `$REAL` is the real CLI. */
  wrappedIn(script: string): ResumeOptions {
    const real = join(this.sandbox.bin, this.vendor.replace('-code', ''));
    this.sandbox.write(this.sandbox.bin, { wrapper: `#!/bin/sh\nREAL=${real}\n${script}\n` });
    return { account: { vendor: this.vendor, command: join(this.sandbox.bin, 'wrapper') } };
  }

  #options(options: ResumeOptions): ResumeOptions {
    return { cwd: this.cwd, onEvent: (event) => this.events.push(event), ...options };
  }
}

export function assertOk(result: RunResult): void {
  assert.equal(result.status, 'ok', result.failure?.message);
}

export function assertFails(result: RunResult, kind: string, message: RegExp): void {
  assert.equal(result.status, 'error');
  assert.equal(result.failure?.kind, kind, result.failure?.message);
  assert.match(result.failure.message, message);
}

async function sandboxFor(vendor: VendorName, model: ScriptedModel): Promise<Sandbox> {
  const extra = [...acpAgents, 'cursor' as const].filter((name) => name === vendor);
  const sandbox = await createSandbox(model, { installed: [...vendors, ...extra] });
  if (vendor === 'cursor') {
    const program = join(sandbox.bin, 'cursor-agent');
    rmSync(program);
    symlinkSync(cursorStandIn, program);
  }
  return sandbox;
}

function replaceEnv(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}
