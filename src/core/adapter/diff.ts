/** A `FileEdit.diff` of one hunk that replaces all of `before` with `after`. An empty side is a missing file. */
export function replacementDiff(before: string, after: string): string {
  const [removed, added] = [linesOf(before, '-'), linesOf(after, '+')];
  return [`@@ -${rangeOf(removed)} +${rangeOf(added)} @@`, ...removed, ...added, ''].join('\n');
}

function linesOf(text: string, sign: string): string[] {
  return text
    ? text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => sign + line)
    : [];
}

function rangeOf(lines: string[]): string {
  return `${Math.min(lines.length, 1)},${lines.length}`;
}
