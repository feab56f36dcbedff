/** Where a fault is aimed. One that is `unaimed` strikes after a random wait, whatever is going on. */
export const PHASES = ['setup', 'turn', 'commit', 'verify', 'merge', 'recycling', 'unaimed'] as const;

/** Fleet must get over these with no help from the user. */
export const KILLS = ['engine', 'runner', 'agent', 'engine and runner'] as const;
/** A `command` is what a runner has started outside a turn: setup, git, verify or teardown. */
export const KINDS = [...KILLS, 'command', 'torn journal', 'git lock', 'full disk'] as const;

export interface Fault {
  kind: (typeof KINDS)[number];
  phase: (typeof PHASES)[number];
}

/** Each kind in each phase. An agent lives only in a turn, so it takes its whole share there. */
export const DECK = KINDS.flatMap((kind) =>
  PHASES.flatMap((phase): Fault[] => {
    if (kind === 'command' && (phase === 'turn' || phase === 'unaimed')) return [];
    return [{ kind, phase: kind === 'agent' ? 'turn' : phase }];
  }),
);

export class Dice {
  constructor(private state: number) {}

  below(limit: number) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick<Item>(items: Item[]): Item {
    return items[this.below(items.length)];
  }

  /** Takes `count` faults from as many shuffled decks as that needs. */
  deal(deck: Fault[], count: number): Fault[] {
    const left: Fault[] = [];
    return Array.from({ length: count }, () => {
      if (left.length === 0) left.push(...deck);
      return { ...left.splice(this.below(left.length), 1)[0] };
    });
  }
}
