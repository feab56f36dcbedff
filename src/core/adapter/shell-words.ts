/** Output that goes to another stream or nowhere touches no file. */
const HARMLESS_REDIRECTION = /(?:[12]?>&[12]|(?:[12&]?>>?|<) ?\/dev\/null)(?![^ \t\n;&|])/;
const separator = /&&|\|\||[;|\n]/;
const WORD_PIECE = /[^\s;&|<>(){}`$'"\\]|\\[^\n]|'[^']*'|"(?:[^"\\`$]|\\[^\n])*"/g;
const token = new RegExp(
  `[ \\t]+|${HARMLESS_REDIRECTION.source}|(?<separator>${separator.source})|(?!#)(?<word>(?:${WORD_PIECE.source})+)`,
  'gy',
);

/** Longer text is a script rather than a command, and would overflow the pattern's stack. */
const MAX_LENGTH = 100_000;

/**
 * Splits a shell command into its simple commands, each a list of unquoted words. Gives `undefined`
 * when the words do not tell all that it would do: it substitutes, expands a variable, redirects to
 * a file, groups, or runs in the background. General shell parsers guess at such text; this must not.
 */
export function splitCommand(command: string): string[][] | undefined {
  if (command.length > MAX_LENGTH || command.includes('\0')) return undefined;
  const parts: string[][] = [[]];
  let understood = 0;
  for (const { 0: text, groups } of command.matchAll(token)) {
    understood += text.length;
    if (groups?.separator) parts.push([]);
    if (groups?.word) parts.at(-1)?.push(groups.word.replace(WORD_PIECE, unquote));
  }
  return understood === command.length ? parts.filter((words) => words.length > 0) : undefined;
}

function unquote(piece: string): string {
  if (piece.startsWith('\\')) return piece.slice(1);
  if (piece.startsWith("'")) return piece.slice(1, -1);
  if (piece.startsWith('"')) return piece.slice(1, -1).replace(/\\(["\\`$])/g, '$1');
  return piece;
}
