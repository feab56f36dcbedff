import { closest, distance } from 'fastest-levenshtein';
import { CONFIG_NAMES } from './files.ts';
import { limits } from './limits.ts';
import type { Place } from './tree.ts';
import type { Problem } from './types.ts';

/** Collects the problems of one parse. */
export class Report {
  private readonly errors = new Map<string, Problem>();
  private readonly notices = new Map<string, Problem>();

  get failed(): boolean {
    return this.errors.size > 0;
  }

  get full(): boolean {
    return this.errors.size >= limits.problems;
  }

  get problems(): Problem[] {
    return [...this.errors.values(), ...this.notices.values()].sort(
      (a, b) =>
        Number(a.file === 'local') - Number(b.file === 'local') || a.line - b.line || a.column - b.column,
    );
  }

  error(place: Place, message: string): void {
    add(this.errors, { ...place, severity: 'error', message });
  }

  notice(place: Place, message: string): void {
    add(this.notices, { ...place, severity: 'notice', message });
  }
}

/** Keyed, since a fault behind an anchor shows at each of its aliases. */
function add(problems: Map<string, Problem>, problem: Problem): void {
  if (problems.size < limits.problems) problems.set(JSON.stringify(problem), problem);
}

/** The user's text for a message: short, on one line, and with invisible characters spelled out. */
export function quote(text: string): string {
  return `"${printable(text.length > 80 ? `${text.slice(0, 80)}…` : text)}"`;
}

export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character === '\n' ? '\\n' : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

export function where({ file, line }: Place): string {
  return `${CONFIG_NAMES[file]}:${line}`;
}

/** A sentence that offers the nearest of `known`, or else lists them. */
export function suggest(typed: string, known: readonly string[], listed = known): string {
  const wanted = typed.slice(0, limits.idLength).toLowerCase();
  const lowered = known.map((name) => name.toLowerCase());
  const begun = lowered.find((name) => name.length > 3 && wanted.length > 3 && sameStart(name, wanted));
  const nearest = known.length > 0 ? closest(wanted, lowered) : undefined;
  const near = nearest && distance(wanted, nearest) <= Math.max(2, wanted.length / 3) ? nearest : begun;
  if (near) return `Did you mean ${quote(known[lowered.indexOf(near)] ?? near)}?`;
  return `Use one of: ${listed.slice(0, 15).join(', ')}${listed.length > 15 ? ', …' : '.'}`;
}

function sameStart(a: string, b: string): boolean {
  return a.startsWith(b.slice(0, 5)) || b.startsWith(a.slice(0, 5));
}
