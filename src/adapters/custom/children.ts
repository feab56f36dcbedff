import { AsyncLocalStorage } from 'node:async_hooks';
import type { ChildProcess } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { deferred } from '../../core/adapter/deferred.ts';

const TAIL_LENGTH = 4000;
/** A command that outlives the child can hold its pipes open. */
const DRAIN_MS = 250;
const pipes = ['stdout', 'stderr'] as const;

type Pipe = (typeof pipes)[number];

/** Runs `start`, and gives its result along with the processes that it, and nothing else, spawned. */
export async function watchChildren<T>(start: () => Promise<T>): Promise<[T, Child[]]> {
  const scope = new AsyncLocalStorage<Child[]>();
  const children: Child[] = [];
  const adopt = (message: unknown): void =>
    void scope.getStore()?.push(new Child((message as { process: ChildProcess }).process));
  subscribe('child_process', adopt);
  try {
    return [await scope.run(children, start), children];
  } finally {
    unsubscribe('child_process', adopt);
    scope.disable();
  }
}

/** A process that someone else spawned, and may never read from or listen to. */
export class Child {
  /** The end of what it has printed. */
  readonly tail = { stdout: '', stderr: '' };
  /** Resolves once it is gone and its output has been read: with its exit code, signal or spawn error. */
  readonly ended: Promise<number | string | Error>;
  private onOutput?: (pipe: Pipe, text: string) => void;

  constructor(readonly process: ChildProcess) {
    const { promise, resolve } = deferred<number | string | Error>();
    this.ended = promise;
    const end = (): void => resolve(process.exitCode ?? String(process.signalCode));
    process
      .on('error', (error) => process.pid === undefined && resolve(error))
      .once('spawn', () => this.drain())
      .once('exit', () => void sleep(DRAIN_MS).then(end))
      .once('close', end);
  }

  get isRunning(): boolean {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  /** Starts with the tail of what it has printed so far. */
  follow(onOutput: (pipe: Pipe, text: string) => void): void {
    for (const pipe of pipes) if (this.tail[pipe]) onOutput(pipe, this.tail[pipe]);
    this.onOutput = onOutput;
  }

  private drain(): void {
    // Writing to a child that has gone is reported by its exit.
    this.process.stdin?.on('error', () => {});
    for (const pipe of pipes) {
      // The stream's own encoding is left alone, since the adapter may read it too.
      const decoder = new StringDecoder();
      this.process[pipe]?.on('data', (chunk: Buffer | string) => {
        const text = stripVTControlCharacters(decoder.write(chunk));
        this.tail[pipe] = keepEnd(this.tail[pipe] + text);
        this.onOutput?.(pipe, text);
      });
    }
  }
}

/** Cuts between lines where it can. */
function keepEnd(text: string): string {
  return text.length > TAIL_LENGTH ? text.slice(-TAIL_LENGTH).replace(/^.*\n(?=.)/, '') : text;
}
