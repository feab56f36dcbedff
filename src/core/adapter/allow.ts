import { platform } from '../process/platform.ts';
import { splitCommand, splitWindowsCommand } from './shell-words.ts';

/** Starts a pattern that is taken letter for letter. */
const exactMark = '= ';

/**
 * Whether `patterns` let a shell command run unasked. Every part of a compound command must match,
 * and a compound pattern allows each of its parts. `*` stands for any plain arguments, but never for
 * a substitution, a redirection or a variable set in front: those match only when spelled out in full.
 */
export function isAllowed(
  command: string,
  patterns: readonly string[],
  split = platform.isPosix ? splitCommand : splitWindowsCommand,
): boolean {
  if (patterns.includes(command) || patterns.includes(exactMark + command)) return true;
  const parts = split(command) ?? [];
  const allowed = patterns.filter(isOpen).flatMap((pattern) => split(pattern) ?? []);
  return parts.length > 0 && parts.every((words) => allowed.some((pattern) => matches(words, pattern)));
}

/** The pattern that allows this command and no other. */
export function exactPattern(command: string): string {
  return /^\w[\w ./:=@,+-]*$/.test(command) ? command : exactMark + command;
}

/** The simple commands that a pattern allows inside a compound one, as lists of words. */
export function partsOf(pattern: string): string[][] {
  return (isOpen(pattern) && splitCommand(pattern)) || [];
}

function isOpen(pattern: string): boolean {
  return !pattern.startsWith(exactMark);
}

function matches(words: string[], pattern: string[]): boolean {
  return countAssignments(words) === countAssignments(pattern) && toRegExp(pattern).test(joinWords(words));
}

function countAssignments(words: string[]): number {
  const program = words.findIndex((word) => !/^[^=/ -]+=/.test(word));
  return program < 0 ? words.length : program;
}

/** No word holds a NUL, so it marks where each starts. */
function joinWords(words: string[]): string {
  return words.map((word) => `\0${word}`).join('');
}

/** A `*` inside a word stays in that word, or `CI=* npm test` would allow `CI=1 rm -r . npm test`. */
function toRegExp(pattern: string[]): RegExp {
  const source = pattern.map((word, index) => {
    if (word === '*') return '(?:\0.*)?';
    const escaped = word.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replaceAll('*', '[^\0]*');
    const endsOpen = index === pattern.length - 1 && word.endsWith('*');
    return `\0${escaped}${endsOpen ? '(?:\0.*)?' : ''}`;
  });
  return new RegExp(`^${source.join('')}$`, 's');
}
