import { fold } from './fields.ts';

const FILLERS = new Set('a an and at for from in is it of on please so that the this to with'.split(' '));
const MOST_WORDS = 4;
const MOST_CHARACTERS = 32;

/** A short id from a brief's first words. `taken` holds folded ids. */
export function slugFor(brief: string, taken: ReadonlySet<string>): string {
  const opening = fold(/[\p{L}\p{N}].{0,200}/u.exec(brief)?.[0] ?? '').replace(/['’]/g, '');
  const words = (opening.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? []).filter(
    (word) => !FILLERS.has(word),
  );
  const [first = 'mission', ...rest] = words.slice(0, MOST_WORDS);
  let slug = [...first].slice(0, MOST_CHARACTERS).join('');
  for (const word of rest) {
    if (slug.length + word.length >= MOST_CHARACTERS) break;
    slug += `-${word}`;
  }
  let id = fold(slug);
  for (let number = 2; taken.has(id); number++) id = fold(`${slug}-${number}`);
  return id;
}
