export interface Piece {
  key: string;
  text: string;
}

/** A shorter message stays whole, so that one part of it can refer to another. */
const WHOLE_LENGTH = 4000;
/** A code fence and the rest of its line, or an empty line before what is neither indented nor a list's item. */
const FENCE_OR_BREAK = /^ *(`{3,}(?!.*`)|~{3,})(.*)|\n\n(?=\S)(?![-+*] |\d+[.)] )/gm;

/**
 * Moves the cuts in a stream of Markdown from where it happened to arrive to the next break between blocks.
 * More text then changes only the last piece, so a long message is not parsed and drawn again as it grows.
 */
export function cutProse(arrived: readonly Piece[]): Piece[] {
  const text = arrived.map((piece) => piece.text).join('');
  const cuts = [{ key: arrived[0]?.key ?? '', at: 0 }];
  let fence: string | undefined;
  let index = 0;
  let end = arrived[0]?.text.length ?? 0;

  for (const match of text.length > WHOLE_LENGTH ? text.matchAll(FENCE_OR_BREAK) : []) {
    const [, marks, language] = match;
    const at = match.index + 2;
    if (marks) {
      if (!fence) fence = marks;
      else if (marks.startsWith(fence) && !language?.trim()) fence = undefined;
    } else if (!fence && at >= end) {
      while (at >= end) end += arrived[++index]?.text.length ?? Infinity;
      cuts.push({ key: arrived[index]?.key ?? '', at });
    }
  }
  return cuts.map(({ key, at }, nth) => ({ key, text: text.slice(at, cuts[nth + 1]?.at) }));
}
