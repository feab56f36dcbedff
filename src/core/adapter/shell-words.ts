/** Output that goes to another stream or nowhere touches no file. */
const HARMLESS_REDIRECTION = /(?:[12]?>&[12]|(?:[12&]?>>?|<) ?\/dev\/null)(?![^ \t\n;&|])/;
const separator = /&&|\|\||[;|\n]/;
const WORD_PIECE = /[^\s;&|<>(){}`$'"\\]|\\[^\n]|'[^']*'|"(?:[^"\\`$]|\\[^\n])*"/g;
const token = new RegExp(
  `[ \\t]+|${HARMLESS_REDIRECTION.source}|(?<separator>${separator.source})|(?!#)(?<word>(?:${WORD_PIECE.source})+)`,
  'gy',
);

const PLAIN = String.raw`[\w./\\:=+*-]`;
const windowsToken = new RegExp(
  `[ \\t]+|(?:2>&1|(?<word>${PLAIN}+|'(?:${PLAIN}| )+'|"(?:${PLAIN}| )*[\\w./]"))(?![^ \\t\\n;&|])|(?<separator>${separator.source})`,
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
  return split(command, token, (word) => word.replace(WORD_PIECE, unquote));
}

/**
 * On Windows an agent's command may go to PowerShell, cmd or bash, which agree on neither quotes nor
 * backslashes. So this reads only words in which no character is an operator to any of them.
 */
export function splitWindowsCommand(command: string): string[][] | undefined {
  return split(command, windowsToken, (word) => word.replace(/["']/g, ''));
}

function split(command: string, tokens: RegExp, read: (word: string) => string): string[][] | undefined {
  if (command.length > MAX_LENGTH || command.includes('\0')) return undefined;
  const parts: string[][] = [[]];
  let understood = 0;
  for (const { 0: text, groups } of command.matchAll(tokens)) {
    understood += text.length;
    if (groups?.separator) parts.push([]);
    if (groups?.word) parts.at(-1)?.push(read(groups.word));
  }
  return understood === command.length ? parts.filter((words) => words.length > 0) : undefined;
}

function unquote(piece: string): string {
  if (piece.startsWith('\\')) return piece.slice(1);
  if (piece.startsWith("'")) return piece.slice(1, -1);
  if (piece.startsWith('"')) return piece.slice(1, -1).replace(/\\(["\\`$])/g, '$1');
  return piece;
}
