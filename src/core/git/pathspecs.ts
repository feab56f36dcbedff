/**
 * Pathspecs for whatever can decide what a program finds at these globs: a match in any letter case,
 * and a link or a submodule in the place of a folder on the way.
 */
export function guardPathspecs(globs: readonly string[], magic = 'glob,icase'): string[] {
  const folders = globs.flatMap((glob) =>
    // With a wildcard in it, a pathspec matches the entry itself and not all that is below it.
    [...glob.matchAll(/\w(?=\/)/g)].map(
      ({ 0: last, index }) => `${glob.slice(0, index)}[${last.toLowerCase()}]`,
    ),
  );
  return [...new Set([...globs, ...folders])].map((glob) => `:(${magic})${glob}`);
}
