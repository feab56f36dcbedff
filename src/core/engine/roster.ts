import { closest } from 'fastest-levenshtein';
import type { Mission } from '../config/types.ts';
import { UsageError } from '../errors.ts';
import { isSameBrief } from '../state/brief.ts';
import { isFinished, type MissionRecord } from '../state/records.ts';
import type { EngineContext } from './context.ts';

/** The missions that a fleet knows of: those in the config, and those that only the journal still has. */
export class Roster {
  private readonly configured: Map<string, Mission>;

  static of({ source, journal }: EngineContext): Roster {
    return new Roster(source.config.missions, journal.state.missions);
  }

  constructor(
    missions: readonly Mission[],
    private readonly records: ReadonlyMap<string, MissionRecord>,
  ) {
    this.configured = new Map(missions.map((mission) => [mission.id, mission]));
  }

  definition(id: string): Mission {
    const mission = this.configured.get(id) ?? this.records.get(id)?.mission;
    if (mission) return mission;
    const known = [...this.configured.keys(), ...this.records.keys()];
    throw new UsageError(
      `There is no mission "${id}".${known.length > 0 ? ` Did you mean "${closest(id, known)}"?` : ''}`,
    );
  }

  /** The mission's record, of whichever brief. Throws for an id that nothing knows. */
  latest(id: string): MissionRecord | undefined {
    this.definition(id);
    return this.records.get(id);
  }

  /** The record of the mission's present brief. */
  record(id: string): MissionRecord | undefined {
    const record = this.latest(id);
    return record && isSameBrief(record.mission, this.definition(id)) ? record : undefined;
  }

  unfinished(): string[] {
    return [...this.configured.keys()].filter((id) => !isFinished(this.record(id)));
  }

  /** The missions, each after those of its prerequisites that it still needs and that are not finished. */
  withPrerequisites(ids: readonly string[]): string[] {
    const ordered = new Set<string>();
    const opened = new Set<string>();
    // A stack of its own, since a chain may be thousands long.
    const stack = ids.toReversed();
    for (let id = stack.at(-1); id !== undefined; id = stack.at(-1)) {
      if (opened.has(id)) {
        ordered.add(id);
        stack.pop();
      } else {
        opened.add(id);
        const needed = this.record(id)?.work.briefed ? [] : this.definition(id).depends;
        stack.push(...needed.filter((it) => !opened.has(it) && !isFinished(this.record(it))).reverse());
      }
    }
    return [...ordered];
  }
}
