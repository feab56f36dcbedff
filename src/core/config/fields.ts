/** The kinds of value in a config. Each takes text as people type it, and says what it expected. */
import * as z from 'zod';
import { limits } from './limits.ts';
import { quote, suggest } from './report.ts';

type Field<T> = z.ZodType<T>;

/** Unknown keys give one line of message each, in the order of the issue's `keys`. */
export function section<Shape extends z.core.$ZodShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const keys = Object.keys(shape);
  const error: z.core.$ZodErrorMap = (issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys
          .slice(0, limits.problems)
          .map((key) => `Unknown key ${quote(key)}. ${suggest(key, keys)}`)
          .join('\n')
      : `must hold "key: value" pairs (${keys.slice(0, 4).join(', ')}${keys.length > 4 ? ', …' : ''}).`;
  const withoutEmpty = (input: unknown): unknown =>
    typeof input === 'object' && input && !Array.isArray(input)
      ? Object.fromEntries(
          Object.entries(input).filter(([key, value]) => value !== undefined || !keys.includes(key)),
        )
      : input;
  return z.preprocess(withoutEmpty, z.strictObject(shape, { error }));
}

export const text = z.string({
  error: ({ input }) =>
    input === undefined
      ? 'needs a value.'
      : 'must be text. Put it in quotes if it holds ": " or starts with "[", "{" or "- ".',
});

/** One spelling for names that look alike. */
export function tidy(typed: string): string {
  return plainSpaces(typed).normalize('NFC');
}

/** Names that fold to the same text are one name, as they are on a disk that ignores case. */
export function fold(name: string): string {
  return name.normalize('NFKC').trim().toLowerCase();
}

function plainSpaces(typed: string): string {
  return typed.replace(/[\u00a0\u2007\u202f]/g, ' ').trim();
}

export const command = text.overwrite(plainSpaces);
export const phrase = command.min(1, 'is empty. Give it a value, or remove it.');
export const word = phrase
  .regex(/^(?!-)/, 'cannot start with "-".')
  .refine((typed) => !/\p{Cc}/u.test(typed), 'cannot hold line breaks or control characters.');
export const name = word
  .overwrite(tidy)
  .max(limits.idLength, `is longer than ${limits.idLength} characters. Shorten it.`);

/** The rules of `git check-ref-format --branch`, and names that git would take for something else. */
const BRANCH_FAULT = /[ ~^:?*[\\]|\.\.|@\{|\/\/|^[/.]|\/\.|[/.]$|\.lock(?=\/|$)|^(?:@|HEAD)$|^refs\//;

export const branch = name.refine((typed) => !BRANCH_FAULT.test(typed), {
  error: ({ input }) =>
    `${quote(String(input))} is not a branch name that git takes, because of ${quote(BRANCH_FAULT.exec(String(input))?.[0] ?? '')}. Use a name such as "feature/login".`,
});

export function choice<const Values extends readonly [string, ...string[]]>(
  ...values: Values
): Field<Values[number]> {
  const letters = (typed: string): string => fold(typed).replace(/[\s_-]/g, '');
  return fromText(
    (typed) => values.find((value) => letters(value) === letters(typed)),
    z.enum(values, {
      error: ({ input }) =>
        typeof input === 'string'
          ? `cannot be ${quote(input)}. ${suggest(input, values)}`
          : `must be one of: ${values.join(', ')}.`,
    }),
  );
}

export const flag = fromText(
  (typed) =>
    /^(true|yes|y|on|1)$/i.test(typed) ? true : /^(false|no|n|off|0)$/i.test(typed) ? false : undefined,
  z.boolean(expected('true or false')),
);

export function count(least: number): Field<number> {
  return fromText(toNumber, z.int(expected(`a whole number, ${least} or more`)).min(least));
}

export const minutes = fromText(
  toNumber,
  z.number(expected('a number of minutes above 0, such as 90 or 1.5')).positive(),
);

export const percent = fromText(
  (typed) => toNumber(typed.replace(/ ?%$/, '')),
  z.number(expected('a percentage from 0 to 100')).min(0).max(100),
);

/** A lone value stands for a list of one. */
export function list<T>(item: Field<T>, split = (typed: string) => [typed]): Field<T[]> {
  return fromText(
    (typed) => (typed ? split(typed) : []),
    z.array(item, 'must be a list, such as [one, two].'),
  );
}

export const paths = list(phrase, (typed) => typed.split(/, +/));

function fromText<T>(read: (typed: string) => unknown, schema: Field<T>): Field<T> {
  return z.preprocess(
    (input) => (typeof input === 'string' ? (read(plainSpaces(input)) ?? input) : input),
    schema,
  );
}

function toNumber(typed: string): number | undefined {
  const digits = typed.normalize('NFKC');
  return /^[+-]?(\d+(\.\d*)?|\.\d+)$/.test(digits) ? Number(digits) : undefined;
}

function expected(what: string): { error: z.core.$ZodErrorMap } {
  return {
    error: ({ input }) =>
      `must be ${what}${typeof input === 'string' || typeof input === 'number' ? `, not ${quote(String(input))}` : ''}.`,
  };
}
