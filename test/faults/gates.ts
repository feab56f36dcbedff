import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Sandbox } from '../rig/index.ts';

/**
 * `gate <phase>` leaves a ticket, and waits until that is taken away. On a detached HEAD it is in no
 * mission's worktree, but in the one that verifies merges or, without a mission, in a spare.
 */
const GATE = `#!/bin/sh
phase=$1
if ! git symbolic-ref -q HEAD >/dev/null; then
  if [ "$FLEET_MISSION_ID" ] && [ $phase != recycling ]; then phase=merge; else phase=recycling; fi
fi
ticket="$HOME/gates/$phase.$$"
git rev-parse --absolute-git-dir > "$HOME/ticket.$$" && mv "$HOME/ticket.$$" "$ticket" 2>/dev/null
while [ -e "$ticket" ]; do sleep 0.01; done
`;

/** What is at work in a phase, and held there until it is released. */
export interface Arrival {
  phase: string;
  pid: number;
  gitFolder: string;
  release(): void;
}

/** Shows from outside which phase Fleet is in, by way of the commands and hooks that it runs. */
export class Gates {
  readonly #folder: string;

  constructor(private readonly sandbox: Sandbox) {
    this.#folder = join(sandbox.home, 'gates');
    mkdirSync(this.#folder);
    sandbox.write(sandbox.bin, { gate: GATE });
  }

  arrivals(): Arrival[] {
    return readdirSync(this.#folder).map((name) => {
      const [phase, pid] = name.split('.');
      const ticket = join(this.#folder, name);
      const gitFolder = readFileSync(ticket, 'utf8').trim();
      return { phase, pid: Number(pid), gitFolder, release: () => rmSync(ticket, { force: true }) };
    });
  }

  /** The runner above a gate, and its child on the way there. Nothing if either has gone. */
  async behind({ pid }: Arrival): Promise<{ runner?: number; child?: number }> {
    const [ours, { stdout }] = await Promise.all([this.sandbox.processes(), execa`ps ax -o pid=,ppid=`]);
    const parents = new Map([...stdout.matchAll(/(\d+) +(\d+)/g)].map(([, it, parent]) => [+it, +parent]));
    for (let child = pid; ;) {
      const parent = ours.find((it) => it.pid === parents.get(child));
      if (!parent) return {};
      if (isRunner(parent)) return { runner: parent.pid, child };
      child = parent.pid;
    }
  }

  openForGood() {
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const isRunner = ({ command }) => /runner\.js/.test(command);
