import { fold } from './fields.ts';
import { quote, suggest, type Report } from './report.ts';
import type { Place } from './tree.ts';

/** What one key may refer to, found in any letter case. */
export class Names {
  private readonly meanings: Map<string, string>;

  constructor(
    private readonly what: string,
    meanings: (readonly [spelling: string, name: string])[],
  ) {
    this.meanings = new Map(meanings.map(([spelling, name]) => [fold(spelling), name]));
  }

  get(typed: string): string | undefined {
    return this.meanings.get(fold(typed));
  }

  unknown(typed: string): string {
    const names = [...new Set(this.meanings.values())];
    return `Unknown ${this.what} ${quote(typed)}. ${suggest(typed, [...names, ...this.meanings.keys()], names)}`;
  }

  find(typed: string, place: Place, report: Report): string | undefined {
    const name = this.get(typed);
    if (!name && !report.full) report.error(place, this.unknown(typed));
    return name;
  }

  /** A name may hold a comma, so an item is split only when it names nothing as a whole. */
  findAll(items: string[], placeOf: (index: number) => Place, report: Report): string[] {
    const names = items.flatMap((item, index) =>
      (this.get(item) ? [item] : item.split(/[,，、]/))
        .map((part) => part.trim())
        .filter(Boolean)
        .flatMap((part) => this.find(part, placeOf(index), report) ?? []),
    );
    return [...new Set(names)];
  }
}
