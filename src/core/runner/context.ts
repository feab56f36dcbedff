import type { Phase } from '../engine/snapshot.ts';
import { randomId } from '../files.ts';
import { firstLine } from '../format.ts';
import { workFolder, type FleetLocation } from '../location.ts';
import { runShell, type ShellResult } from '../process/shell.ts';
import type { Work } from '../state/records.ts';
import type { TranscriptEvent } from '../state/transcript-event.ts';
import { TranscriptWriter } from '../state/transcript-writer.ts';
import { transcriptPath } from '../state/transcript.ts';
import { worktreeVariables } from '../worktrees/setup.ts';
import type { Job } from './job.ts';
import type { RunSpec } from './protocol.ts';
import { Watchdog } from './watchdog.ts';

/** What the steps of one run share: where it works, what it has established, and how it tells the user. */
export class RunContext {
  readonly cwd: string;
  readonly watchdog: Watchdog;
  readonly transcript: TranscriptWriter;
  work: Readonly<Work>;
  /** Of the agent's latest turn in this run. */
  lastWords = '';
  /** Whether this run checked the worktree out, and no agent has worked in it yet. */
  isUnworked = false;

  constructor(
    readonly job: Job,
    readonly location: FleetLocation,
    readonly spec: RunSpec,
  ) {
    const { mission_timeout_min: timeout } = spec.settings.resources;
    this.cwd = workFolder(location, spec.worktree);
    this.work = { ...spec.work, warnings: undefined };
    this.transcript = new TranscriptWriter(transcriptPath(location, spec.key), job.secrets);
    this.watchdog = new Watchdog({
      timeoutMs: timeout * 60_000,
      stallMs: spec.settings.execution.stall_threshold_min * 60_000,
      onTimeout: () =>
        void job.halt({ state: 'failed', reason: `It ran past mission_timeout_min (${timeout}).` }),
      onStall: (stalled) => job.reporter.record({ stalled }),
    });
    job.excusing = (wait) => this.watchdog.excusing(wait);
  }

  get verify(): RunSpec['settings']['verify'] {
    return { ...this.spec.settings.verify, ...this.spec.mission.verify };
  }

  /** Whether its branch is new, with no work of its own agent or of an unmerged prerequisite. */
  get holdsOnlyTheTarget(): boolean {
    return !this.work.briefed && !!this.work.ownsBranch && this.spec.prerequisites.every(({ tip }) => !tip);
  }

  establish(changes: Work): void {
    this.work = { ...this.work, ...changes };
    this.job.reporter.record({ work: this.work });
  }

  enter(phase: Phase, activity?: string): void {
    this.job.signal.throwIfAborted();
    this.job.reporter.record({ phase, activity });
  }

  log(event: TranscriptEvent): void {
    this.watchdog.noteActivity();
    this.transcript.write(event);
  }

  note(level: 'info' | 'warning', text: string): void {
    this.log({ type: 'note', level, text });
  }

  /** For what the user should know of the mission even if it succeeds. It shows until the next run. */
  warn(...texts: string[]): void {
    for (const text of texts.map((it) => this.job.secrets.mask(it))) {
      const { warnings = [] } = this.work;
      if (warnings.includes(text)) continue;
      this.establish({ warnings: [...warnings, text] });
      if (!this.spec.work.warnings?.includes(text)) this.note('warning', text);
    }
  }

  /** Shows a step of Fleet's own in the transcript, as a tool call. */
  async step<Result extends { ok: boolean }>(
    name: string,
    detail: string,
    action: (print: (text: string) => void) => Promise<Result>,
  ): Promise<Result> {
    const id = randomId();
    let result: Result | undefined;
    this.log({ type: 'tool', id, name, detail });
    this.job.reporter.mention({ activity: firstLine(`${name} ${detail}`) });
    try {
      return (result = await action((text) => this.log({ type: 'tool-output', id, text })));
    } finally {
      this.log({ type: 'tool-result', id, ok: result?.ok ?? false });
    }
  }

  shell(name: string, command: string): Promise<ShellResult> {
    const options = { cwd: this.cwd, env: this.variables(), signal: this.job.signal };
    return this.step(name, command, (onOutput) => runShell(command, { ...options, onOutput }));
  }

  variables(): NodeJS.ProcessEnv {
    return worktreeVariables(this.spec.worktree, this.work.base, this.spec.mission.id);
  }
}
