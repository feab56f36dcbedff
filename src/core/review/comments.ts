/** A remark on some lines of a mission's change. */
export interface LineComment {
  key: string;
  /** The document that it was written on, unless that is the worktree's own file, which may move. */
  uri?: string;
  /** From the root. */
  path: string;
  /** The first and the last line, counted from 1. */
  lines: [number, number];
  /** Those lines as they were, since the agent may have moved them by the time that it reads this. */
  quote: string;
  /** Whether it is on the left of the diff. */
  onOldVersion: boolean;
  text: string;
}

const MOST_QUOTED = 12;

/** One message for the agent, in the order of the files and their lines. */
export function reviewMessage(comments: readonly LineComment[]): string {
  const ordered = comments.toSorted((a, b) => a.path.localeCompare(b.path) || a.lines[0] - b.lines[0]);
  return [
    'I have reviewed your change. Act on each comment, or say why not. Paths start at the root of the repository.',
    ...ordered.map(describe),
  ].join('\n\n');
}

function describe({ path, lines: [first, last], quote, onOldVersion, text }: LineComment): string {
  const place = `${path}:${first === last ? first : `${first}-${last}`}`;
  const quoted = quote.split(/\r?\n/).map((line) => `> ${line}`);
  if (quoted.length > MOST_QUOTED) quoted.splice(MOST_QUOTED, Infinity, '> …');
  return [onOldVersion ? `${place}, before your change` : place, ...quoted, text].join('\n');
}
